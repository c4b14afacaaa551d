package browser_test

import (
	"errors"
	"os"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var axeSource = sync.OnceValues(func() ([]byte, error) {
	path := os.Getenv("KAFSEEK_AXE")
	if path == "" {
		return nil, errors.New("KAFSEEK_AXE must name axe.min.js; make test-browser fetches it and sets that")
	}
	return os.ReadFile(path)
})

// findings are what axe-core holds to be serious or critical, in either theme.
func (b *tab) findings() []string {
	b.t.Helper()
	source, err := axeSource()
	require.NoError(b.t, err)
	if !eval[bool](b, `"axe" in window`) {
		eval[bool](b, string(source)+"\n;true")
	}
	// Only colours differ between the themes, so the second pass checks no more.
	return eval[[]string](b, `(async () => {
		const root = document.documentElement.dataset, before = root.theme, found = [];
		const passes = {light: {}, dark: {runOnly: ["color-contrast", "link-in-text-block"]}};
		for (const [theme, options] of Object.entries(passes)) {
			root.theme = theme;
			const {violations} = await axe.run(document, {resultTypes: ["violations"], preload: false, ...options});
			for (const {id, nodes} of violations) {
				for (const node of nodes.filter(n => ["serious", "critical"].includes(n.impact)).slice(0, 3)) {
					found.push([theme, id, node.html.slice(0, 200), node.failureSummary].join(": "));
				}
			}
		}
		root.theme = before;
		return found;
	})()`)
}

// accessible fails the test on any finding in the state on show, and saves its picture if -shots asks.
func (b *tab) accessible(state string) {
	b.t.Helper()
	b.shot(state)
	assert.Empty(b.t, b.findings(), state)
}

// accessibleEverywhere checks the state at 1280 px and on a phone, where it must not scroll sideways.
func (b *tab) accessibleEverywhere(state string) {
	b.t.Helper()
	b.accessible(state)
	b.do(chromedp.EmulateViewport(390, 800))
	b.accessible(state + "-phone")
	assert.LessOrEqual(b.t, eval[int](b, `document.documentElement.scrollWidth`), 390, state)
	b.do(chromedp.EmulateViewport(1280, 760))
}

func TestAxeFindsAFaultThatOnlyOneThemeHas(t *testing.T) {
	t.Parallel()
	b := open(t, demo.url+"#/nowhere")
	b.see(blank, "cannot be opened")
	require.Empty(t, b.findings())
	eval[bool](b, `document.querySelector(".blank h2").style.color = "#222", true`)
	found := b.findings()
	require.Len(t, found, 1)
	assert.Contains(t, found[0], "dark: color-contrast")
}
