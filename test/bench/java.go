package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// javaLoop is one JVM that runs Loop.java for every search, so that it is timed warm.
type javaLoop struct {
	cmd     *exec.Cmd
	asks    io.Writer
	answers io.Reader
}

// startJava starts one that ends with ctx at the latest. It must be stopped.
func (b *bench) startJava(ctx context.Context) (j *javaLoop, err error) {
	j = &javaLoop{cmd: exec.CommandContext(ctx, "java", "-cp", b.classPath,
		"-Djava.io.tmpdir="+b.dir, "-Dorg.slf4j.simpleLogger.defaultLogLevel=error", filepath.Join(sourceDir, "Loop.java"), b.broker)}
	j.cmd.Stderr = os.Stderr
	if j.asks, err = j.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if j.answers, err = j.cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	return j, j.cmd.Start()
}

func (j *javaLoop) search(_ context.Context, set *dataSet, text string) (used usage, err error) {
	if _, err := fmt.Fprintln(j.asks, set.topic, text); err != nil {
		return used, err
	}
	var records int
	if _, err = fmt.Fscanln(j.answers, &used.hits, &records, &used.wall, &used.cpu); err == nil && records != set.records {
		err = fmt.Errorf("it read %d records, not %d", records, set.records)
	}
	return used, err
}

func (j *javaLoop) stop() (peak int64) { return kill(j.cmd) }
