// Package chromium starts a headless browser for tests and the benchmark: the
// Chromium on PATH, or the one that CHROMIUM names. It can reach only loopback.
package chromium

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/chromedp/chromedp"
)

// InsecureHost leads to loopback, but is no secure origin in the browser's eyes.
const InsecureHost = "kafseek.test"

// Install says how to get a browser.
const Install = "install it with `sudo apt-get install chromium`, or name Chromium or Chrome in CHROMIUM"

// Program is the browser's name or path.
func Program() string { return cmp.Or(os.Getenv("CHROMIUM"), "chromium") }

// Start returns the browser's first tab, from which chromedp.NewContext opens more.
func Start(ctx context.Context) (tab context.Context, stop func(), err error) {
	path, err := exec.LookPath(Program())
	if err != nil {
		return nil, nil, fmt.Errorf("%w; %s", err, Install)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.IgnoreCertErrors, // of the tests' own TLS gateway
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP "+InsecureHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, stop := chromedp.NewExecAllocator(ctx, options...)
	tab, _ = chromedp.NewContext(allocator)
	if err := chromedp.Do(tab); err != nil {
		stop()
		return nil, nil, fmt.Errorf("start %s: %w", path, err)
	}
	return tab, stop, nil
}
