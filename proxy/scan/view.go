package scan

import (
	"bytes"
	"context"
	"slices"

	"kafseek/proxy/access/mask"
	"kafseek/proxy/batch"
	"kafseek/proxy/broker"
	"kafseek/proxy/decode"
	"kafseek/shared/record"
	"kafseek/shared/wire"
)

// topic is what the lanes of one topic share.
type topic struct {
	name       string
	id         broker.TopicID
	idText     string
	partitions int32
	decoder    *decode.Topic
	screen     *decode.Screen // nil when the search has no pre-check
	mask       *mask.Mask     // nil when nothing is hidden
}

func (s *Scanner) newTopic(t broker.Topic, formats wire.Formats) (*topic, error) {
	decoder, err := s.decoders.Topic(t.Name, formats.KeyFormat, formats.ValueFormat)
	return &topic{name: t.Name, id: t.ID, idText: t.ID.String(), partitions: t.Partitions, decoder: decoder, mask: s.masks.On(t.Name)}, err
}

func (s *Search) newTopic(t broker.Topic) *topic {
	shared, _ := s.scanner.newTopic(t, s.formats) // Prepare has checked the formats
	if s.sieve != nil && shared.mask == nil {
		shared.screen = shared.decoder.Screen(s.sieve.Literals())
	}
	return shared
}

// plain reports whether a record is matched by its stored bytes, which are all that the pre-check sees.
func (t *topic) plain(key, value []byte) bool {
	return t.decoder.Plain(decode.Key, key) && t.decoder.Plain(decode.Value, value)
}

// screened reports whether the pre-check may rule out a record that is not plain.
func (t *topic) screened(ctx context.Context, key, value []byte) bool {
	return (t.decoder.Plain(decode.Key, key) || t.screen.RawSuffices(ctx, decode.Key, key)) &&
		(t.decoder.Plain(decode.Value, value) || t.screen.RawSuffices(ctx, decode.Value, value))
}

// explain adds to a field that is not decoded why each decoder passed it over.
func (t *topic) explain(ctx context.Context, f *record.Field, side decode.Side, stored []byte) {
	if f != nil && t.mask == nil && (f.Format == record.Binary || f.Error != "") {
		f.Refusals = t.decoder.Explain(ctx, side, stored)
	}
}

// view is a record as a query and a person see it: decoded.
type view struct {
	record.Record
	key, value source
	scratch    *[2]decode.Scratch
}

// source is what a key or value was decoded from.
type source struct {
	stored    []byte // nil if masked
	schema    *record.Schema
	problem   string
	undecoded bool
}

// load makes v the current record, borrowing from the batch and reusing v's memory.
func (v *view) load(ctx context.Context, t *topic, records *batch.Records) (err error) {
	v.Offset, v.Timestamp, v.Undecoded = records.Offset, records.Timestamp, false
	v.Key, v.key = v.decode(ctx, t, decode.Key, records.Key)
	v.Value, v.value = v.decode(ctx, t, decode.Value, records.Value)
	v.Headers, err = records.AppendHeaders(v.Headers[:0])
	if t.mask != nil {
		v.hide(t.mask)
	}
	return err
}

func (v *view) decode(ctx context.Context, t *topic, side decode.Side, stored []byte) (record.Part, source) {
	if stored == nil {
		return record.Part{}, source{}
	}
	if v.scratch == nil {
		v.scratch = new([2]decode.Scratch)
	}
	result := t.decoder.Decode(ctx, side, stored, &v.scratch[side])
	v.Undecoded = v.Undecoded || result.Undecoded
	return result.Part, source{stored, result.Schema, result.Error, result.Undecoded}
}

// detached is a copy that the next load leaves alone. It still borrows from the batch.
func (v *view) detached() view {
	own := func(p *record.Part, stored []byte) {
		if len(p.Data) > 0 && (len(stored) == 0 || &p.Data[0] != &stored[0]) {
			p.Data = bytes.Clone(p.Data)
		}
	}
	kept := view{Record: v.Record, key: v.key, value: v.value}
	kept.Headers = slices.Clone(v.Headers)
	own(&kept.Key, v.key.stored)
	own(&kept.Value, v.value.stored)
	return kept
}
