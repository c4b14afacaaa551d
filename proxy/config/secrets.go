package config

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
)

var reference = regexp.MustCompile(`\$\$\{|\$\{(?:env:)?([A-Za-z_]\w*)\}|\$\{file:([^}]+)\}`)

// expand replaces ${NAME} by an environment variable, ${file:PATH} by a file's
// content, and $${ by ${.
func (f *File) expand(text string) (_ string, firstErr error) {
	expanded := reference.ReplaceAllStringFunc(text, func(match string) string {
		parts := reference.FindStringSubmatch(match)
		value, err := "${", error(nil)
		if parts[1] != "" {
			value, err = variable(parts[1])
		} else if parts[2] != "" {
			value, err = Secret(f.path(strings.TrimSpace(parts[2])))
		}
		firstErr = cmp.Or(firstErr, err)
		return value
	})
	return expanded, firstErr
}

func variable(name string) (string, error) {
	value, set := os.LookupEnv(name)
	if !set {
		return "", fmt.Errorf("the environment variable %s is not set", name)
	}
	return strings.TrimRight(value, "\r\n"), nil
}

// Secret reads a file that holds one.
func Secret(path string) (string, error) {
	content, err := readText(path)
	return strings.TrimRight(string(content), "\r\n"), err
}

// resolve expands every string in the struct that section points to, and reads
// the keys that end in File as paths. It runs when a section is used, so that one
// cluster's missing secret does not keep anyone from another.
func resolve[Section any](f *File, name string, section *Section) error {
	return f.resolveValue(name, reflect.ValueOf(section).Elem())
}

func (f *File) resolveValue(key string, v reflect.Value) error {
	switch v.Kind() {
	case reflect.String:
		text, err := f.expand(v.String())
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		if strings.HasSuffix(key, "File") {
			text = f.path(strings.TrimSpace(text))
		}
		v.SetString(text)
	case reflect.Struct:
		for field, value := range v.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			if !field.IsExported() || name == "-" {
				continue
			}
			if err := f.resolveValue(strings.TrimSuffix(key+"."+name, "."), value); err != nil {
				return err
			}
		}
	case reflect.Slice:
		return f.resolveList(key, v)
	case reflect.Map:
		return f.resolveMap(key, v)
	}
	return nil
}

// resolveList replaces a list of strings by a copy. In names, a variable may hold several.
func (f *File) resolveList(key string, v reflect.Value) error {
	var items []string
	for _, written := range v.Seq2() {
		item, err := f.expand(written.String())
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		items = append(items, item)
	}
	if v.Type() == reflect.TypeFor[names]() {
		items = splitNames(items)
	}
	v.Set(reflect.ValueOf(items))
	return nil
}

// resolveMap replaces the map by a copy, since clusters may share it.
func (f *File) resolveMap(key string, v reflect.Value) error {
	if v.IsNil() {
		return nil
	}
	resolved := reflect.MakeMap(v.Type())
	for name, written := range v.Seq2() {
		value := reflect.New(written.Type()).Elem()
		value.Set(written)
		if err := f.resolveValue(fmt.Sprint(key, ".", name), value); err != nil {
			return err
		}
		resolved.SetMapIndex(name, value)
	}
	v.Set(resolved)
	return nil
}
