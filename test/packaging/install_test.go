package packaging_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/moby/patternmatcher"
	"github.com/moby/patternmatcher/ignorefile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// buildContext copies what .dockerignore lets through: the sources, and nothing that was built.
func buildContext(t *testing.T) (dir string) {
	patterns, err := ignorefile.ReadAll(strings.NewReader(read(t, repo, ".dockerignore")))
	require.NoError(t, err)
	ignored, err := patternmatcher.New(patterns)
	require.NoError(t, err)
	dir = t.TempDir()
	require.NoError(t, fs.WalkDir(os.DirFS(repo), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if skip, err := ignored.MatchesOrParentMatches(path); skip || err != nil {
			return err
		}
		require.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(path)), 0o755))
		return os.WriteFile(filepath.Join(dir, path), []byte(read(t, repo, path)), 0o644)
	}))
	built, _ := filepath.Glob(filepath.Join(dir, "web/built/*"))
	require.Equal(t, []string{filepath.Join(dir, "web/built/.keep")}, built)
	return dir
}

func TestInstallFromBareSourcesRunsTheDemoOnceTheyAreGone(t *testing.T) {
	t.Parallel()
	sources, staged := buildContext(t), filepath.Join(t.TempDir(), "with space")
	run(t, sources, "make", "install", "DESTDIR="+staged, "PREFIX=/opt/kafseek")
	require.NoError(t, os.RemoveAll(sources))

	prefix := filepath.Join(staged, "opt/kafseek")
	for _, script := range []string{"bash-completion/completions/kafseek", "zsh/site-functions/_kafseek", "fish/vendor_completions.d/kafseek.fish"} {
		assert.Contains(t, read(t, prefix, "share", script), "kafseek")
	}
	p := demo(t, filepath.Join(prefix, "bin/kafseek"))
	servesSite(t, p.url)
	findsAnOrder(t, p.url, nil)
}

func TestUnpackedArchiveMatchesItsChecksumAndRunsTheDemo(t *testing.T) {
	t.Parallel()
	release, unpacked := filepath.Join(repo, "dist/release"), t.TempDir()
	archives, _ := filepath.Glob(filepath.Join(release, "kafseek_*_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz"))
	require.Len(t, archives, 1)
	name := filepath.Base(archives[0])
	assert.Contains(t, read(t, release, "SHA256SUMS"), fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, archives[0]))), name))

	run(t, unpacked, "tar", "-xzf", archives[0])
	folder := filepath.Join(unpacked, strings.TrimSuffix(name, ".tar.gz"))
	assert.FileExists(t, filepath.Join(folder, "docs/operations.md"))
	p := demo(t, filepath.Join(folder, "kafseek"))
	servesSite(t, p.url)
	assert.Contains(t, name, "_"+findsAnOrder(t, p.url, nil).Get("version").Str+"_")
}
