package web

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSiteIsOneFlatDirectoryWhoseFilesAllOpen(t *testing.T) {
	names, err := fs.Glob(Site(), "*")
	require.NoError(t, err)
	assert.Subset(t, names, []string{"index.html", "config.json", "boot.js", "base.css", "icon.svg"})
	for _, name := range names {
		_, err := fs.ReadFile(Site(), name)
		assert.NoError(t, err, name)
	}
}

func TestSiteServesNothingElse(t *testing.T) {
	for _, name := range []string{"built", "built/.keep", ".keep", "web.go", "..", "../go.mod", ""} {
		_, err := Site().Open(name)
		assert.Error(t, err, name)
	}
}
