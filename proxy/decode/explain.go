package decode

import (
	"context"
	"fmt"

	"kafseek/shared/record"
)

// Explain says why each decoder did not read a part, and what it would be as an
// integer or a UUID, so the reasons can hold the part's content. It is empty for
// a part that was decoded, or is JSON or ordinary text.
func (t *Topic) Explain(ctx context.Context, side Side, data []byte) (refusals []record.Refusal) {
	result := t.Decode(ctx, side, data, new(Scratch))
	r := &t.sides[side]
	add := func(decoder, reason string) {
		refusals = append(refusals, record.Refusal{Decoder: decoder, Reason: reason})
	}
	_, framed := record.SchemaID(data)
	kind := record.Judge(data)
	switch {
	case result.Error != "" && r.auto():
		add("schema registry", result.Error)
	case result.Error != "":
		add(r.name, result.Error)
	case !r.auto() || result.Part.Stored > 0:
		return nil
	case kind == record.Binary && !framed:
		add("schema registry", errNotFramed.Error())
	case kind == record.Text && len(data) > 0 && (data[0] == '{' || data[0] == '['):
		add("json", errNotJSON.Error())
	}
	if kind != record.Binary || result.Part.Stored > 0 {
		return refusals
	}
	if r.auto() && !framed {
		add("protobuf", "without framing it needs a message type; set the format protobuf:MESSAGE")
	}
	for _, f := range [...]format{{"text", textCodec{}}, {"msgpack", msgpackCodec{}}, {"int", intCodec{}}, {"uuid", uuidCodec{}}} {
		if f.name != r.name {
			add(f.name, f.offer(data))
		}
	}
	return refusals
}

// offer says what choosing the format would give.
func (f format) offer(data []byte) string {
	var w writer
	w.reset(len(data), true)
	switch err := f.codec.write(&w, data); {
	case err != nil:
		return err.Error()
	case w.asIs != nil:
		return "it holds control characters; the format text shows it anyway"
	}
	return fmt.Sprintf("not assumed; the format %s reads it as %.60s", f.name, w.text)
}
