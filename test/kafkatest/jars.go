package kafkatest

import (
	"context"
	_ "embed" // for the POM
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

//go:embed pom.xml
var pom []byte

var releaseName = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

// fetchJars returns the directory that holds a release's jars, filling it on
// first use. The directory appears whole or not at all, so suites may race for it.
func fetchJars(ctx context.Context, version string) (string, error) {
	if !releaseName.MatchString(version) {
		return "", fmt.Errorf("%q is not a Kafka version; write one like %s", version, DefaultVersion)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	jars := filepath.Join(cache, "kafseek", "kafka-"+version)
	if exists(jars) {
		return jars, nil
	}
	if err := runMaven(ctx, version, jars); err != nil && !exists(jars) {
		return "", fmt.Errorf("fetch Kafka %s: %w", version, err)
	}
	return jars, nil
}

func runMaven(ctx context.Context, version, jars string) error {
	mvn, err := find("mvn", "Maven", "maven", "maven")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(jars), 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(jars), "fetching-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := os.WriteFile(filepath.Join(work, "pom.xml"), pom, 0o644); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, mvn, "-B", "-q", "-Dkafka.version="+version, "-DoutputDirectory=jars",
		"org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies")
	cmd.Dir = work
	dieWithParent(cmd)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("mvn: %w\n%s", err, tail(output))
	}
	return os.Rename(filepath.Join(work, "jars"), jars)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// find looks for a program, and says how to install it if it is missing.
func find(program, product, apt, brew string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("real Kafka needs %s, and %s is not on the PATH; install it with `sudo apt-get install %s` or `brew install %s`",
			product, program, apt, brew)
	}
	return path, nil
}
