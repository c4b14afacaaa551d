package decode

import (
	"bytes"
	"encoding/json"
	"errors"
	"unicode/utf8"

	"kafseek/shared/record"
)

// textCodec shows any UTF-8 as text, control characters and all.
type textCodec struct{}

func (textCodec) shape() *shape         { return &shape{asIs: true} }
func (textCodec) fits(data []byte) bool { return utf8.Valid(data) }

func (c textCodec) write(w *writer, data []byte) error {
	if !c.fits(data) {
		return errors.New("it is not UTF-8")
	}
	w.format, w.asIs = record.Text, true
	return nil
}

// hexCodec shows anything as hex.
type hexCodec struct{}

func (hexCodec) shape() *shape    { return &shape{asIs: true} }
func (hexCodec) fits([]byte) bool { return true }

func (hexCodec) write(w *writer, _ []byte) error {
	w.format, w.asIs = record.Binary, true
	return nil
}

// jsonCodec reads JSON text. It does not hold the text to a JSON Schema, which
// has no part in what the bytes mean.
type jsonCodec struct{ schema *record.Schema }

func (jsonCodec) shape() *shape { return &shape{asIs: true} }

func (jsonCodec) fits(data []byte) bool {
	return utf8.Valid(data) && json.Valid(bytes.TrimPrefix(data, []byte("\ufeff")))
}

func (c jsonCodec) write(w *writer, data []byte) error {
	if !c.fits(data) {
		return errors.New("it is not valid JSON")
	}
	w.format, w.schema, w.asIs = record.JSON, c.schema, true
	return nil
}
