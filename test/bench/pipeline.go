package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

const commandTimeout = 10 * time.Minute

// timedOutput notes when it was first written to.
type timedOutput struct {
	bytes []byte
	first time.Time
}

func (o *timedOutput) Write(p []byte) (int, error) {
	if o.bytes == nil {
		o.first = time.Now()
	}
	o.bytes = append(o.bytes, p...)
	return len(p), nil
}

// runPipeline joins commands as a shell would. It returns what they cost together, and the last one's output.
// That one may exit with status 1, which from grep and Kafseek means no hits.
func runPipeline(ctx context.Context, commands ...[]string) (output []byte, used usage, err error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var stdout timedOutput
	cmds := make([]*exec.Cmd, len(commands))
	stderrs := make([]bytes.Buffer, len(commands))
	for i, command := range commands {
		cmds[i] = exec.CommandContext(ctx, command[0], command[1:]...)
		cmds[i].Env = append(os.Environ(), "LC_ALL=C") // the locale in which grep -i is quickest
		cmds[i].Stdout, cmds[i].Stderr = &stdout, &stderrs[i]
	}

	began := time.Now()
	if err = startJoined(cmds); err != nil {
		cancel()
	}
	for i, cmd := range cmds {
		if cmd.Process == nil {
			break
		}
		waitErr := cmd.Wait()
		noHits := i == len(cmds)-1 && cmd.ProcessState.ExitCode() == 1
		if waitErr != nil && !noHits {
			err = errors.Join(err, fmt.Errorf("%s: %w: %s", cmd, waitErr, bytes.TrimSpace(stderrs[i].Bytes())))
		}
		used.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		used.memory += peakMemory(cmd.ProcessState)
	}
	used.wall, used.firstHit = time.Since(began), max(stdout.first.Sub(began), 0)
	return stdout.bytes, used, err
}

// startJoined starts the commands with a kernel pipe between each two, so that
// their data never passes through this process.
func startJoined(cmds []*exec.Cmd) error {
	for i, cmd := range cmds {
		if i+1 < len(cmds) {
			r, w, err := os.Pipe()
			if err != nil {
				return err
			}
			defer r.Close()
			defer w.Close()
			cmd.Stdout, cmds[i+1].Stdin = w, r
		}
		if err := cmd.Start(); err != nil {
			return err
		}
	}
	return nil
}
