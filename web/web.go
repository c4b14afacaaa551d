// Package web holds the site's static files, and embeds them with the browser
// program that `make wasm` builds into built/.
package web

import (
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"
)

//go:embed *.html *.css *.js *.svg *.json all:built
var files embed.FS

const built = "built"

// Site is the whole site in one flat directory, as `make site` lays it out.
// It lacks app.wasm and wasm_exec.js unless they were built before this package.
func Site() fs.FS { return site{} }

type site struct{}

func (site) Open(name string) (fs.File, error) {
	if strings.Contains(name, "/") || hidden(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	if file, err := files.Open(name); err == nil || name == "" || name == ".." {
		return file, err
	}
	return files.Open(path.Join(built, name))
}

func (site) ReadDir(name string) ([]fs.DirEntry, error) {
	if name != "." {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: fs.ErrNotExist}
	}
	var entries []fs.DirEntry
	for _, dir := range []string{".", built} {
		more, err := files.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		entries = append(entries, more...)
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return hidden(e.Name()) })
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

func hidden(name string) bool { return name == built || name == ".keep" }
