package trace

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFileOfIDsIsReadAsPeopleSaveIt(t *testing.T) {
	for _, file := range []string{
		"o-1\no-2",
		"\ufeffo-1\r\n\r\n  o-2 \r\n",
		"o-1\ro-2\r",
		"order_id\n\"o-1\"\n'o-2'\n",
		"Order ID;\no-1;\no-2;\n",
		"orderId\no-1,\norderId\no-2,\n",
		"# lost on Tuesday\n```\no-1\no-2\n```\n",
		"sep=,\n=\"o-1\"\n=\"o-2\"\n",
	} {
		ids, _, err := ReadIDs(strings.NewReader(file))
		assert.NoError(t, err, file)
		assert.Equal(t, []string{"o-1", "o-2"}, ids, file)
	}
}

func TestAnAmbiguousFileIsRefusedWithTheCause(t *testing.T) {
	for file, cause := range map[string]string{
		"":                           "no ids",
		"id\n":                       "no ids",
		"o-1\no-2,paid":              "line 2, \"o-2,paid\", has several columns",
		"\"o-1\nmore\"":              "not closed",
		"9.0072E+15":                 "spreadsheet has rounded",
		"\xff\xfeo\x00":              "not UTF-8",
		"Lost in March\norder_id\n1": "under a title",
	} {
		_, _, err := ReadIDs(strings.NewReader(file))
		assert.ErrorContains(t, err, cause, file)
	}
}

func TestIDsAreTidiedAndCountedOnce(t *testing.T) {
	ids, err := parseIDs([]string{" “o-1” ", "O-1", "", "o-2"}, true)
	assert.NoError(t, err)
	assert.Equal(t, []string{"o-1", "o-2"}, ids)
	for _, bad := range []string{" ", "a\nb", strings.Repeat("x", maxIDBytes+1)} {
		_, err := parseIDs([]string{bad}, false)
		assert.Error(t, err, bad)
	}
}
