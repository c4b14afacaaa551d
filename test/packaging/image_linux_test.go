package packaging_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// image is what the Dockerfile makes, with this machine standing in for the build stage.
type image struct {
	context, stage, root string
	base, workdir        string
	args, env            []string
	entrypoint           []string
	uid, gid             int
}

func buildImage(t *testing.T) *image {
	im := &image{context: buildContext(t), stage: t.TempDir(), root: t.TempDir()}
	for line := range strings.Lines(read(t, repo, "Dockerfile")) {
		if verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb != "" && verb != "#" {
			im.step(t, verb, rest)
		}
	}
	return im
}

func (im *image) step(t *testing.T, verb, rest string) {
	switch words := strings.Fields(rest); verb {
	case "FROM":
		im.base = words[0]
	case "WORKDIR":
		im.workdir = rest
		require.NoError(t, os.MkdirAll(filepath.Join(im.stage, rest), 0o755))
	case "ARG":
		im.args = append(im.args, rest)
	case "RUN":
		run(t, filepath.Join(im.stage, im.workdir), "env", append(im.args, "sh", "-c", rest)...)
	case "COPY":
		im.copy(t, words)
	case "ENV":
		im.env = append(im.env, words...)
	case "USER":
		_, err := fmt.Sscanf(rest, "%d:%d", &im.uid, &im.gid)
		require.NoError(t, err, "runAsNonRoot needs numbers")
	case "ENTRYPOINT":
		require.NoError(t, json.Unmarshal([]byte(rest), &im.entrypoint))
	case "CMD", "EXPOSE":
	default:
		require.FailNow(t, "this test does not know "+verb)
	}
}

func (im *image) copy(t *testing.T, words []string) {
	if words[0] != "--from=build" {
		words[len(words)-1] = filepath.Join(im.stage, im.workdir, words[len(words)-1])
		run(t, im.context, "cp", append([]string{"-R"}, words...)...)
		return
	}
	from, to := words[1], filepath.Join(im.root, words[2])
	if strings.HasPrefix(from, im.workdir+"/") {
		from = filepath.Join(im.stage, from)
	}
	require.NoError(t, os.MkdirAll(filepath.Dir(to), 0o755))
	run(t, im.stage, "cp", from, to)
}

// confined runs the entry point as the image's user, with its files as the whole file system.
func (im *image) confined(t *testing.T, args ...string) *exec.Cmd {
	require.NoError(t, os.Chmod(im.root, 0o555))
	t.Cleanup(func() { _ = os.Chmod(im.root, 0o755) })
	attr := &syscall.SysProcAttr{Chroot: im.root}
	if os.Geteuid() == 0 {
		attr.Credential = &syscall.Credential{Uid: uint32(im.uid), Gid: uint32(im.gid)}
	} else {
		attr.Cloneflags = syscall.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: im.uid, HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: im.gid, HostID: os.Getegid(), Size: 1}}
	}
	return &exec.Cmd{Path: im.entrypoint[0], Args: append(im.entrypoint, args...), Env: im.env, Dir: "/", SysProcAttr: attr}
}

func TestImageHoldsOnlyTheBinaryAndCARootsAndRunsTheDemo(t *testing.T) {
	t.Parallel()
	im := buildImage(t)
	assert.Equal(t, "scratch", im.base)
	assert.NotZero(t, im.uid)
	var files []string
	require.NoError(t, fs.WalkDir(os.DirFS(im.root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	}))
	assert.Equal(t, []string{"etc/ssl/certs/ca-certificates.crt", "kafseek"}, files)

	refusal, err := im.confined(t, "demo").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(refusal), "--auth", "the image must not open its port to everyone unasked")

	p := start(t, im.confined(t, "demo", "--listen", anyPort))
	servesSite(t, p.url)
	findsAnOrder(t, p.url, nil)
	assert.Contains(t, get(t, p.url+"metrics").body, "kafseek_build_info")
}
