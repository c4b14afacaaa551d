// Package decode turns stored keys and values into the text that a query sees.
package decode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kafseek/shared/record"
)

type protoValue struct{}

var schemaless = map[string]codec{
	"auto": nil, "text": textCodec{}, "json": jsonCodec{}, "hex": hexCodec{}, "msgpack": msgpackCodec{},
	"int": intCodec{}, "uint": intCodec{unsigned: true}, "uuid": uuidCodec{},
}

var errNoRegistry = errors.New("no schema registry is set")

// Decoders holds what a cluster's topics are decoded with.
type Decoders struct{}

// New checks the settings.
func New(Settings) (*Decoders, error) { return &Decoders{}, nil }

// Close ends idle connections.
func (d *Decoders) Close() {}

// Choices lists the formats that a menu can offer.
func (d *Decoders) Choices() []string { return slices.Sorted(maps.Keys(schemaless)) }

// CheckRegistry says why the registry cannot be used.
func (d *Decoders) CheckRegistry(context.Context) error { return errNoRegistry }

// Side is the key or the value of a record.
type Side int

// The sides.
const (
	Key Side = iota
	Value
)

// Topic decodes one topic's records.
type Topic struct{ sides [2]codec }

// Topic gives the decoder of one topic.
func (d *Decoders) Topic(_, keyOverride, valueOverride string) (*Topic, error) {
	t := new(Topic)
	for side, name := range []string{keyOverride, valueOverride} {
		c, known := schemaless[cmp.Or(strings.ToLower(strings.TrimSpace(name)), "auto")]
		if !known {
			return nil, fmt.Errorf("there is no format %q; use one of %s", name, strings.Join(d.Choices(), ", "))
		}
		t.sides[side] = c
	}
	return t, nil
}

// Plain reports whether the stored bytes are themselves what a query sees.
func (t *Topic) Plain(side Side, data []byte) bool {
	return len(data) == 0 || t.sides[side] == nil && data[0] != 0 && !startsMsgpackContainer(data[0])
}

// Scratch is reusable room for decoded text.
type Scratch struct{ w writer }

// Result is what came of decoding a part.
type Result struct {
	Part      record.Part
	Schema    *record.Schema
	Undecoded bool
	Error     string
}

// Decode reads one part. The result is valid until the next Decode with s.
func (t *Topic) Decode(_ context.Context, side Side, data []byte, s *Scratch) Result {
	r := Result{Part: record.Part{Data: data}}
	if t.Plain(side, data) {
		return r
	}
	c := t.sides[side]
	if _, framed := record.SchemaID(data); framed && c == nil {
		r.Undecoded, r.Error = true, errNoRegistry.Error()
		return r
	}
	s.w.reset(len(data))
	switch err := cmp.Or[codec](c, msgpackCodec{guess: true}).write(&s.w, data); {
	case err == nil && s.w.asIs:
		r.Part.Format = s.w.format
	case err == nil:
		r.Part = record.Part{Data: s.w.text, Format: s.w.format, Stored: len(data)}
	case c != nil:
		r.Undecoded, r.Error = r.Part.Kind() == record.Binary, err.Error()
	}
	return r
}

// Explain says why a part was not decoded.
func (t *Topic) Explain(ctx context.Context, side Side, data []byte) []record.Refusal {
	if r := t.Decode(ctx, side, data, new(Scratch)); r.Error != "" {
		return []record.Refusal{{Decoder: "auto", Reason: r.Error}}
	}
	return nil
}

// Screen says where the raw pre-check is safe.
type Screen struct{ topic *Topic }

// Screen makes the screen for a query's required literals.
func (t *Topic) Screen([]string) *Screen { return &Screen{t} }

// RawSuffices reports whether the part can hold a literal only where its stored bytes do.
func (s *Screen) RawSuffices(_ context.Context, side Side, data []byte) bool {
	return s.topic.Plain(side, data)
}
