package client_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"kafseek/app/apptest"
	"kafseek/app/client"
	"kafseek/shared/wire"
)

func TestSilenceIsACutOnlyWhileTheProxyOwesProgress(t *testing.T) {
	// A step that is a reply's type is said by the proxy.
	const wait, sleep, more = "20 s pass", "the tab sleeps", "the user asks for more"
	for _, c := range []struct {
		ask   wire.Ask
		steps []wire.Say
		cut   bool
	}{
		{wire.AskSearch, []wire.Say{wait, wait}, true},
		{wire.AskSearch, []wire.Say{wait, wire.SayProgress, wait, wire.SayHits, wait}, false},
		{wire.AskSearch, []wire.Say{wire.SayPaused, wait, wait, more, wait}, false},
		{wire.AskSearch, []wire.Say{wire.SayPaused, wait, more, wait, wait}, true},
		{wire.AskSearch, []wire.Say{wire.SaySummary, wait, wait}, false},
		{wire.AskSearch, []wire.Say{sleep}, false},
		{wire.AskTrace, []wire.Say{wait, wait, wait}, false},
		{wire.AskTrace, []wire.Say{wait, wait, wait, wait, wait, wait}, true},
		{wire.AskGet, []wire.Say{wait, wait}, false},
	} {
		tab, env := apptest.New()
		cut := false
		id := env.Client.Ask(wire.Request{Type: c.ask}, func(r wire.Reply) { cut = r.Error != nil && r.Error.Code == client.Disconnected })
		tab.Greet()
		for _, step := range c.steps {
			switch step {
			case wait:
				for range 20 {
					tab.Wait(time.Second)
				}
			case sleep:
				tab.Wait(time.Hour)
			case more:
				env.Client.More(id)
			default:
				tab.Reply(wire.Reply{Type: step})
			}
		}
		assert.Equal(t, c.cut, cut, c)
		assert.Equal(t, c.cut, env.Client.State() != client.Online, c)
	}
}
