package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"kafseek/test/chromium"
)

const (
	sourceDir = "test/bench"
	buildIt   = "build it with `make build`"
)

// need is a program that must be there, and how to get it.
type need struct{ program, install string }

var (
	needKcat     = need{"kcat", "install it with `sudo apt-get install kcat` or `brew install kcat`"}
	needJavac    = need{"javac", "install a JDK with `sudo apt-get install default-jdk-headless` or `brew install openjdk`"}
	needChromium = need{chromium.Program(), chromium.Install}
)

func (n need) check() error {
	if _, err := exec.LookPath(n.program); err != nil {
		return fmt.Errorf("%s is missing; %s", n.program, n.install)
	}
	return nil
}

// program is where build puts the one of that name.
func (b *bench) program(name string) string { return filepath.Join(b.dir, name) }

// build compiles one of the benchmark's own programs.
func (b *bench) build(ctx context.Context, name string, env []string, flags ...string) error {
	args := append([]string{"build", "-trimpath", "-ldflags", "-s -w", "-o", b.program(name)}, flags...)
	cmd := exec.CommandContext(ctx, "go", append(args, "./"+sourceDir+"/"+name)...)
	cmd.Env = append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w: %s", name, err, output)
	}
	return nil
}

// kill ends a started command and gives its peak memory.
func kill(cmd *exec.Cmd) int64 {
	_ = cmd.Process.Kill() // it may have ended already
	_ = cmd.Wait()         // it was killed
	return peakMemory(cmd.ProcessState)
}
