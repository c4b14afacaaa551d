package record

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"unicode/utf8"
)

// Format says how the bytes of a part are read.
type Format string

// The formats that need no schema.
const (
	Text   Format = "text"
	JSON   Format = "json"
	Binary Format = "binary"
)

// The formats that a decoder turns into JSON text.
const (
	Avro     Format = "avro"
	Protobuf Format = "protobuf"
	MsgPack  Format = "msgpack"
)

// IsJSON reports whether a part of this format is read as JSON text.
func (f Format) IsJSON() bool { return f == JSON || f == Avro || f == Protobuf || f == MsgPack }

// Schema names what a part was decoded by.
type Schema struct {
	ID   int32  `json:"id,omitempty"` // in the registry; 0 for a local schema
	Name string `json:"name,omitempty"`
}

// Refusal is one decoder's reason for not reading a part.
type Refusal struct {
	Decoder string `json:"decoder"`
	Reason  string `json:"reason"`
}

// Judge names the format of stored bytes. A bare number or word is Text, though
// it would pass as JSON, since nothing in it can be escaped.
func Judge(data []byte) Format {
	if !utf8.Valid(data) {
		return Binary
	}
	for _, b := range data {
		// Log lines hold tabs, line ends and colour escapes; other controls mean a binary encoding.
		if b < ' ' && b != '\t' && b != '\n' && b != '\r' && b != 0x1b {
			return Binary
		}
	}
	body := bytes.TrimPrefix(data, []byte("\ufeff"))
	body = bytes.TrimLeft(body, " \t\r\n")
	if len(body) > 0 && (body[0] == '{' || body[0] == '[' || body[0] == '"') && json.Valid(body) {
		return JSON
	}
	return Text
}

// SchemaID reads the framing that schema registry clients put before a payload:
// a zero byte and a positive 32-bit id. Other binary data can look the same.
func SchemaID(data []byte) (id int32, framed bool) {
	if len(data) < 5 || data[0] != 0 {
		return 0, false
	}
	id = int32(binary.BigEndian.Uint32(data[1:]))
	return id, id > 0
}

// AppendHex appends data as it is shown when it is Binary: "00 01 2c". Byte i
// stands at position 3*i.
func AppendHex(dst, data []byte) []byte {
	const digits = "0123456789abcdef"
	for i, b := range data {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = append(dst, digits[b>>4], digits[b&0xf])
	}
	return dst
}
