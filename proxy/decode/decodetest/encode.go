package decodetest

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/bufbuild/protocompile"
	"github.com/twmb/avro"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

// Frame puts a registry's framing before a payload.
func Frame(id int32, payload []byte) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{0}, uint32(id)), payload...)
}

// Encoder turns JSON into a framed record.
type Encoder func(json string) ([]byte, error)

// Avro registers a schema that has no references, and gives its encoder, which
// takes Avro's JSON with unions bare or wrapped.
func (r *Registry) Avro(subject, schema string) (Encoder, error) {
	parsed, err := avro.Parse(schema)
	if err != nil {
		return nil, err
	}
	id := r.Add(Schema{Subject: subject, Text: schema})
	return func(json string) ([]byte, error) {
		var value any
		if err := parsed.DecodeJSON([]byte(json), &value); err != nil {
			return nil, err
		}
		return parsed.AppendEncode(Frame(id, nil), value)
	}, nil
}

// Protobuf registers a .proto source that imports only well-known types, and
// gives the encoder of the top-level message with that short name, which takes
// Protobuf's JSON.
func (r *Registry) Protobuf(subject, source, message string) (Encoder, error) {
	const name = "schema.proto"
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{
		Accessor: protocompile.SourceAccessorFromMap(map[string]string{name: source}),
	})}
	files, err := compiler.Compile(context.Background(), name)
	if err != nil {
		return nil, err
	}
	descriptor := files[0].Messages().ByName(protoreflect.Name(message))
	if descriptor == nil {
		return nil, fmt.Errorf("the schema has no message %s", message)
	}
	path := []byte{0}
	if descriptor.Index() > 0 {
		path = binary.AppendVarint([]byte{2}, int64(descriptor.Index()))
	}
	frame := Frame(r.Add(Schema{Subject: subject, Type: "PROTOBUF", Text: source}), path)
	return func(json string) ([]byte, error) {
		value := dynamicpb.NewMessage(descriptor)
		if err := protojson.Unmarshal([]byte(json), value); err != nil {
			return nil, err
		}
		return proto.MarshalOptions{Deterministic: true}.MarshalAppend(slices.Clone(frame), value)
	}, nil
}
