package scan

import (
	"bytes"
	"context"
	"slices"

	"kafseek/proxy/batch"
	"kafseek/proxy/decode"
	"kafseek/shared/record"
)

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

// forget lets go of the batch that the view borrows from.
func (v *view) forget() {
	clear(v.Headers)
	*v = view{Record: record.Record{Headers: v.Headers[:0]}, scratch: v.scratch}
}
