// Kafseek finds a message in Kafka, from the command line or, as a proxy, from a browser.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"kafseek/proxy/cli"
)

// version is set by the build.
var version = "dev"

func main() {
	// The first signal ends the work with a summary; a second ends the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Env{Stdout: os.Stdout, Stderr: os.Stderr, Version: version, Now: time.Now}))
}
