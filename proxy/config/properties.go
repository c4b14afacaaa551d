package config

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	javaprops "github.com/magiconair/properties"
)

// properties are the settings of a Java Kafka client. Keys that do not concern
// the connection are ignored.
type properties struct {
	origin string // names them in errors
	dir    string
	values map[string]string
}

var clientKey = regexp.MustCompile(`(?m)^\s*(bootstrap\.servers|security\.protocol|(sasl|ssl)\.[a-z.]+)\s*=`)

func isProperties(path string, text []byte) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".properties":
		return true
	case ".yaml", ".yml":
		return false
	}
	return clientKey.Match(text)
}

func loadProperties(path string) (*properties, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return parseProperties(path, filepath.Dir(path), text)
}

var (
	lineNumber = regexp.MustCompile(`Line (\d+)`)
	// Java would end the value at such a line, and drop the rest of a login.
	spacedContinuation = regexp.MustCompile(`(?m)([^\\]\\)[ \t]+$`)
)

func parseProperties(origin, dir string, text []byte) (*properties, error) {
	loader := javaprops.Loader{Encoding: javaprops.UTF8, DisableExpansion: true}
	if !utf8.Valid(text) {
		loader.Encoding = javaprops.ISO_8859_1 // Java's own
	}
	text = spacedContinuation.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("$1"))
	parsed, err := loader.LoadBytes(append(text, "\n\n"...))
	if err != nil { // its message may quote the line
		return nil, fmt.Errorf(`%s: %s is not key=value, or has a \u that four hex digits do not follow`,
			origin, strings.ToLower(cmp.Or(lineNumber.FindString(err.Error()), "a line")))
	}
	p := &properties{origin: origin, dir: dir, values: map[string]string{}}
	for key, value := range parsed.Map() {
		p.values[strings.ToLower(key)] = strings.TrimSpace(value)
	}
	for _, section := range []string{"server", "access", "masking"} {
		if _, there := p.values[section]; there {
			return nil, fmt.Errorf("%s is read as Java properties, where %s: would be ignored; put that in a .yaml file, which can name these as its properties", origin, section)
		}
	}
	return p, nil
}

// unquoted drops quotes round a value, unless it is a secret: to Java they are part of it.
func unquoted(key, value string) string {
	last := len(value) - 1
	if last < 1 || value[0] != value[last] || value[0] != '"' && value[0] != '\'' || strings.HasSuffix(key, "password") || strings.HasSuffix(key, "secret") {
		return value
	}
	return value[1:last]
}

// get gives the first of the keys that has a value.
func (p *properties) get(keys ...string) string {
	for _, key := range keys {
		if value := p.values[key]; value != "" {
			return value
		}
	}
	return ""
}

func (p *properties) file(key string) string { return p.locate(p.get(key)) }

// locate reads a relative path from the working folder, as Java does, or failing
// that from beside the properties.
func (p *properties) locate(path string) string {
	if _, err := os.Stat(path); path == "" || err == nil || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.dir, path)
}
