// Package decode turns stored keys and values into the text that a query sees
// and a person is shown. docs/formats.md is its manual.
//
// Decoders lives as long as the program, and a Topic as long as a search. For
// each part a search asks Topic.Plain, then Screen.RawSuffices, and calls
// Topic.Decode only if it must.
package decode

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"kafseek/proxy/decode/registry"
	"kafseek/shared/record"
)

var errNoRegistry = errors.New("no schema registry is set; name one with --schema-registry")

// Decoders holds what one cluster's records are decoded with. It is safe for
// concurrent use.
type Decoders struct {
	client  *registry.Client // nil without a registry, and so is schemas
	schemas *registry.Cache[*registered]
	protos  *protoTypes
	rules   []rule
}

// rule is a TopicFormat that has been checked.
type rule struct {
	globs   []string
	formats [2]format
}

// registered is the codec of a schema in the registry.
type registered struct {
	codec
	language registry.Type
}

// New checks the settings and reads the files that they name. It does not use
// the network.
func New(s Settings) (d *Decoders, err error) {
	d = new(Decoders)
	if d.protos, err = loadProtos(s.Protos); err != nil {
		return nil, err
	}
	for i, f := range s.Formats {
		r, err := d.newRule(f)
		if err != nil {
			return nil, fmt.Errorf("formats, entry %d: %w", i+1, err)
		}
		d.rules = append(d.rules, r)
	}
	if s.Registry.URL = strings.TrimSpace(s.Registry.URL); s.Registry != (RegistrySettings{}) {
		if d.client, err = registry.NewClient(s.Registry); err != nil {
			return nil, err
		}
		d.schemas = registry.NewCache(d.client.Fetch, d.compile)
	}
	return d, nil
}

func (d *Decoders) newRule(f TopicFormat) (r rule, err error) {
	if r.globs = strings.Fields(strings.ReplaceAll(f.Topics, ",", " ")); len(r.globs) == 0 {
		return r, errors.New(`it has no topics; give names or globs, or "*" for all`)
	}
	for _, glob := range r.globs {
		if _, err := path.Match(glob, ""); err != nil {
			return r, fmt.Errorf("%q is not a topic name or glob", glob)
		}
	}
	r.formats, err = d.parseFormats(f.Key, f.Value)
	return r, err
}

func (d *Decoders) parseFormats(key, value string) (both [2]format, err error) {
	if both[Key], err = d.parseFormat(Key, key); err == nil {
		both[Value], err = d.parseFormat(Value, value)
	}
	return both, err
}

// configured gives the formats that the settings lay down for a topic.
func (d *Decoders) configured(topic string) [2]format {
	for _, r := range d.rules {
		if slices.ContainsFunc(r.globs, func(glob string) bool {
			matches, _ := path.Match(glob, topic) // newRule has checked the glob
			return matches
		}) {
			return r.formats
		}
	}
	return [2]format{}
}

func (d *Decoders) compile(s *registry.Schema) (*registered, error) {
	var c codec
	var err error
	switch s.Type {
	case registry.Avro:
		c, err = compileAvro(s)
	case registry.Protobuf:
		c, err = compileProto(s, d.protos)
	default:
		c = jsonCodec{&record.Schema{ID: s.ID, Name: gjson.Get(s.Text, "title").Str}}
	}
	if err != nil {
		return nil, fmt.Errorf("the schema is not valid: %.300s", err.Error())
	}
	return &registered{c, s.Type}, nil
}

// CheckRegistry says why the registry cannot be used, which includes none being set.
func (d *Decoders) CheckRegistry(ctx context.Context) error {
	if d.client == nil {
		return errNoRegistry
	}
	return d.client.Check(ctx)
}

// Close ends requests to the registry, and idle connections.
func (d *Decoders) Close() {
	if d.client != nil {
		d.schemas.Close()
		d.client.Close()
	}
}
