package query

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kafseek/shared/record"
)

var fieldRecord = record.Record{
	Value: record.Part{Format: record.Avro, Data: []byte(
		`{"id":9007199254740993, "shop":"caf\u00e9 \"1\"","a,b":null,"items":[{"sku":"A-1"},{"sku":""}],"at":{"url":"x\/y"}}`)},
	Headers: []record.Header{
		{Name: []byte("retry"), Value: record.Part{Data: []byte("1")}},
		{Name: []byte("Retry"), Value: record.Part{Data: []byte{0, 0xff}}},
		{Name: []byte("none")},
	},
}

func shown(values []FieldValue) (texts []string) {
	for _, v := range values {
		if v.Null {
			v.Text = "<null>"
		}
		texts = append(texts, v.Text)
	}
	return texts
}

func TestFieldReadsValuesAndItsTermsFindThemAgain(t *testing.T) {
	for name, want := range map[string][]string{
		" .ID ": {"9007199254740993"}, ".shop": {`café "1"`}, `."a,b"`: {"<null>"}, ".items[].sku": {"A-1", ""}, ".at": {`{"url":"x\/y"}`},
		"header.retry": {"1", "00 ff"}, "header.none": {"<null>"}, "key": {"<null>"}, ".absent": nil,
	} {
		field, err := ParseField(name)
		require.NoError(t, err)
		values := field.Values(&fieldRecord, 10)
		assert.Equal(t, want, shown(values), name)
		for _, v := range values {
			q, err := Compile(field.Term(v), Options{})
			require.NoError(t, err)
			assert.True(t, q.Match(&fieldRecord), field.Term(v))
			assert.True(t, q.Requires(field.Term(v)), field.Term(v))
		}
	}
}

func TestWhatIsNoFieldIsRefused(t *testing.T) {
	for _, text := range []string{"", "status", "keys", "size", ".", ".a=1", ".a,.b", `."a`, strings.Repeat(".a", 100)} {
		_, err := ParseField(text)
		assert.ErrorContains(t, err, "field", text)
	}
}

func TestEachFieldNamesEveryLeafWhereverTheValueIsCut(t *testing.T) {
	names := func(r record.Record) (names []string) {
		EachField(&r, func(name string, _ FieldValue) bool {
			names = append(names, name)
			return true
		})
		return names
	}
	all := names(fieldRecord)
	assert.Equal(t, []string{"header.retry", "header.Retry", "header.none", ".id", ".shop", `."a,b"`, ".items[].sku", ".items[].sku", ".at.url"}, all)
	for end := range fieldRecord.Value.Data {
		r := fieldRecord
		r.Value.Data = r.Value.Data[:end]
		assert.Subset(t, all, names(r))
	}
}

func TestNamedGroupsAreFields(t *testing.T) {
	for text, want := range map[string][]string{
		`/(?<town>CAF.) (?P<never>z)?/`: {"town", "café", "never"},
		`.items[].sku:/a-(?<n>\d)/`:     {"n", "1"},
		`/(?<exact>x\/y)/ /(plain)/`:    {"exact", "x/y"},
	} {
		q, err := Compile(text, Options{})
		require.NoError(t, err)
		var got []string
		for _, field := range q.Groups() {
			got = append(append(got, field.String()), shown(field.Values(&fieldRecord, 1))...)
		}
		assert.Equal(t, want, got, text)
	}
}
