package decode

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMessagePackIsReadWholeOrRefused(t *testing.T) {
	b := newBench(t, Settings{})
	for data, want := range map[string]string{
		"cf ffffffffffffffff":                `18446744073709551615`,
		"d3 8000000000000000":                `-9223372036854775808`,
		"ca 3f8ccccd":                        `1.1`,
		"83 01 c0 c3 90 a0 80":               `{"1":null,"true":[],"":{}}`,
		"c4 02 00ff":                         `"00 ff"`,
		"d6 ff 00000001":                     `"1970-01-01T00:00:01.000Z"`,
		"c7 0c ff 00000001 ffffffffffffffff": `"1969-12-31T23:59:59.000000001Z"`,
		"91 d5 05 0102":                      `[{"@ext":5,"@bytes":"01 02"}]`,
		"91 c7 00 07":                        `[{"@ext":7,"@bytes":""}]`,
		"91 c1":                              `not read as msgpack: it is not well-formed MessagePack`,
		"81 90 01":                           `not read as msgpack: a map in it has a key that is not a string`,
		"dd ffffffff 01":                     `not read as msgpack: it ends too soon`,
		"db ffffffff 01":                     `not read as msgpack: it ends too soon`,
		"90 01":                              `not read as msgpack: it leaves 1 of its bytes unread`,
		strings.Repeat("91", 100_000) + "c0": `not read as msgpack: it nests more than 100 levels deep`,
	} {
		assert.Equal(t, want, b.text("msgpack", unhex(data)))
	}
}
