package decode

import (
	"bytes"
	"encoding/json"
	"errors"
	"unicode/utf8"

	"kafseek/shared/record"
)

var (
	errNotUTF8 = errors.New("it is not UTF-8")
	errNotJSON = errors.New("it is not valid JSON")
)

// textCodec shows any UTF-8 as text, control characters and all.
type textCodec struct{}

func (textCodec) shape() *shape         { return &shape{asIs: true} }
func (textCodec) fits(data []byte) bool { return utf8.Valid(data) }

func (c textCodec) write(w *writer, data []byte) error {
	if !c.fits(data) {
		return errNotUTF8
	}
	w.format, w.asIs = record.Text, data
	return nil
}

// hexCodec shows anything as hex.
type hexCodec struct{}

func (hexCodec) shape() *shape    { return &shape{asIs: true} }
func (hexCodec) fits([]byte) bool { return true }

func (hexCodec) write(w *writer, data []byte) error {
	w.format, w.asIs = record.Binary, data
	return nil
}

// jsonCodec reads JSON text, with or without a registry's framing. It does not
// hold the text to a JSON Schema, which has no part in what the bytes mean.
type jsonCodec struct{ schema *record.Schema }

func (jsonCodec) shape() *shape { return &shape{asIs: true} }

// fits need not look inside the braces, since write then shows whatever is there.
func (c jsonCodec) fits(data []byte) bool {
	data = c.unframed(data)
	return len(data) >= 2 && data[0] == '{' && data[len(data)-1] == '}' || validJSON(data)
}

func (c jsonCodec) write(w *writer, data []byte) error {
	if !c.fits(data) {
		return errNotJSON
	}
	if w.format, w.schema, w.asIs = record.JSON, c.schema, c.unframed(data); !validJSON(w.asIs) {
		w.format = record.Judge(w.asIs)
	}
	return nil
}

// unframed drops the framing, unless it has already gone to find the schema.
func (c jsonCodec) unframed(data []byte) []byte {
	if _, framed := record.SchemaID(data); framed && c.schema == nil {
		return data[frameBytes:]
	}
	return data
}

func validJSON(data []byte) bool {
	return utf8.Valid(data) && json.Valid(bytes.TrimPrefix(data, []byte("\ufeff")))
}
