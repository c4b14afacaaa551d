package decode

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"kafseek/proxy/decode/registry"
	"kafseek/shared/record"
)

// format is a way of reading one side of a topic. The zero format judges each
// part by its bytes.
type format struct {
	name  string
	codec codec // nil if the registry has it
}

func (f format) auto() bool { return f.name == "" }

const (
	auto          = "auto"
	offsetsFormat = "consumer-offsets"
	protoPrefix   = "protobuf:"
)

// registryFormats names the formats that ask the registry for a schema.
var registryFormats = map[string]registry.Type{"avro": registry.Avro, "protobuf": registry.Protobuf}

// formats are in the order of a menu.
var formats = []format{
	{"text", textCodec{}}, {"json", jsonCodec{}}, {"hex", hexCodec{}}, {"avro", nil}, {"protobuf", nil},
	{"msgpack", msgpackCodec{}}, {"int", intCodec{}}, {"uint", intCodec{unsigned: true}}, {"uuid", uuidCodec{}},
	{offsetsFormat, offsetsCodec{}},
}

// otherSpellings are the names that other Kafka tools use.
var otherSpellings = map[string]string{
	"string": "text", "utf8": "text", "utf-8": "text", "binary": "hex", "bytes": "hex",
	"jsonschema": "json", "json-schema": "json", "proto": "protobuf", "messagepack": "msgpack",
	"integer": "int", "long": "int", "int32": "int", "int64": "int", "uint32": "uint", "uint64": "uint",
}

// Choices lists the formats that a menu can offer, "auto" first.
func (d *Decoders) Choices() []string {
	names := formatNames()
	for _, message := range d.messageNames() {
		names = append(names, protoPrefix+message)
	}
	return names
}

func formatNames() []string {
	names := []string{auto}
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// messageNames lists the local message types that a topic might hold.
func (d *Decoders) messageNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.protos.messages)), func(name string) bool {
		return d.protos.messages[name].mapEntry || strings.HasPrefix(name, "google.") || strings.HasPrefix(name, "confluent.")
	})
}

func (d *Decoders) parseFormat(side Side, text string) (format, error) {
	name, message, _ := strings.Cut(text, ":")
	name, message = strings.ToLower(strings.TrimSpace(name)), strings.TrimPrefix(strings.TrimSpace(message), ".")
	if usual, known := otherSpellings[name]; known {
		name = usual
	}
	i := slices.IndexFunc(formats, func(f format) bool { return f.name == name })
	switch {
	case name == "protobuf" && message != "":
		return d.protoFormat(message)
	case message == "" && (name == "" || name == auto):
		return format{}, nil
	case message != "" || i < 0:
		return format{}, fmt.Errorf("there is no %s format %.80q; use %s or %sMESSAGE", side, text, strings.Join(formatNames(), ", "), protoPrefix)
	case name == offsetsFormat:
		return format{name, offsetsCodec{side}}, nil
	}
	return formats[i], nil
}

// protoFormat also takes a name in another case or without its package, if that
// leaves one message.
func (d *Decoders) protoFormat(message string) (format, error) {
	const mostListed = 12
	known := d.messageNames()
	m := d.protos.find(message)
	if m == nil || m.mapEntry {
		alike := slices.DeleteFunc(slices.Clone(known), func(name string) bool {
			return !strings.HasSuffix(strings.ToLower("."+name), strings.ToLower("."+message))
		})
		switch {
		case len(known) == 0:
			return format{}, fmt.Errorf("the Protobuf message %.80q is not known; name its schema under protobuf.files or protobuf.descriptorSets", message)
		case len(alike) > 1:
			return format{}, fmt.Errorf("the Protobuf message %.80q could be %s; give its full name", message, strings.Join(alike, " or "))
		case len(alike) == 0 && len(known) > mostListed:
			known = append(known[:mostListed], "others")
			fallthrough
		case len(alike) == 0:
			return format{}, fmt.Errorf("the Protobuf message %.80q is not known; there are %s", message, strings.Join(known, ", "))
		}
		m = d.protos.messages[alike[0]]
	}
	return format{protoPrefix + m.name, localProtoCodec{m, &record.Schema{Name: m.name}}}, nil
}
