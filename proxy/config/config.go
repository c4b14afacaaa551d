// Package config reads the YAML settings file. docs/configuration.md is its manual.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"kafseek/proxy/decode"
	"kafseek/shared/wire"
)

const maxFileBytes = 1 << 20

// File is a settings file. Cluster settings at its top level describe its only
// cluster, or are the defaults of its named ones.
type File struct {
	settings `yaml:",inline"`
	Clusters map[string]settings `yaml:"clusters"`

	dir string // what relative paths in it start from
}

// settings are one cluster's, as written.
type settings struct {
	Brokers   names               `yaml:"brokers"`
	Site      link                `yaml:"site"`
	LogURL    link                `yaml:"logUrl"`
	Pipelines map[string]pipeline `yaml:"pipelines"`
	Decoding  decode.Settings     `yaml:",inline"`
}

// Cluster is the settings in force for one cluster.
type Cluster struct {
	Name      string // empty when the file names no clusters
	Brokers   string // as broker.ParseSeeds reads them
	Site      string // where people open Kafseek, for links
	LogURL    string // a template for links to a consumer's logs
	Pipelines map[string][]wire.Stage
	Decoding  decode.Settings
}

// Load reads the file at path. An empty path gives an empty File.
func Load(path string) (*File, error) {
	file := &File{dir: filepath.Dir(path)}
	if path == "" {
		return file, nil
	}
	source, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("read the config: %w", err)
	}
	defer source.Close()
	text, err := io.ReadAll(io.LimitReader(source, maxFileBytes+1))
	if err == nil {
		err = file.parse(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

func (f *File) parse(text []byte) error {
	if len(text) > maxFileBytes {
		return errors.New("it is over 1 MiB, which is too large for a config file")
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(f); err != nil && !errors.Is(err, io.EOF) {
		return plainly(err)
	}
	var second yaml.Node
	if decoder.Decode(&second) == nil && second.Content[0].Tag != "!!null" {
		return fmt.Errorf("line %d: a second YAML document starts here, and would be ignored", second.Line)
	}
	return nil
}

var (
	unknownKey = regexp.MustCompile(`field (.*) not found in type \S+`)
	wrongKind  = regexp.MustCompile("cannot unmarshal !!(\\w+)( `.*`)? into \\S+")
)

// plainly rewords YAML's errors, which name Go types and quote values that may be secrets.
func plainly(err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if several, ok := errors.AsType[*yaml.TypeError](err); ok {
		for i, one := range several.Errors {
			one = unknownKey.ReplaceAllString(one, `unknown key "$1"`)
			several.Errors[i] = wrongKind.ReplaceAllString(one, "this key does not take that kind of value ($1); check its indentation")
		}
		message = strings.Join(several.Errors, "; ")
	}
	return errors.New(message)
}

// Names lists the named clusters, sorted.
func (f *File) Names() []string { return slices.Sorted(maps.Keys(f.Clusters)) }

// Cluster gives the settings of the named cluster. The name may be left out
// when there is only one.
func (f *File) Cluster(name string) (Cluster, error) {
	name, known := strings.TrimSpace(name), f.Names()
	if _, exact := f.Clusters[name]; !exact {
		i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) || name == "" && len(known) == 1 })
		switch {
		case i >= 0:
			name = known[i]
		case len(known) > 0 && name == "":
			return Cluster{}, fmt.Errorf("the config has several clusters; choose one with --cluster: %s", strings.Join(known, ", "))
		case len(known) > 0:
			return Cluster{}, fmt.Errorf("the config has no cluster %q, only %s", name, strings.Join(known, ", "))
		case name != "":
			return Cluster{}, fmt.Errorf("there is no cluster %q: clusters are named in the file that --config gives", name)
		}
	}
	own := f.Clusters[name]
	cluster := Cluster{
		Name: name, Brokers: cmp.Or(strings.Join(own.Brokers, ","), strings.Join(f.Brokers, ",")),
		Site: string(cmp.Or(own.Site, f.Site)), LogURL: string(cmp.Or(own.LogURL, f.LogURL)),
		Pipelines: map[string][]wire.Stage{}, Decoding: f.decoding(own.Decoding),
	}
	for _, pipelines := range []map[string]pipeline{f.Pipelines, own.Pipelines} {
		for name, stages := range pipelines {
			cluster.Pipelines[name] = stages
		}
	}
	return cluster, nil
}
