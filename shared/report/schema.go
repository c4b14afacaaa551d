package report

import (
	"fmt"
	"strings"

	"kafseek/shared/record"
)

// Schema names what a part was decoded by: shop.Order, schema 7.
func Schema(s *record.Schema) string {
	if s.ID == 0 {
		return s.Name
	}
	return strings.TrimPrefix(fmt.Sprintf("%s, schema %d", s.Name, s.ID), ", ")
}
