package query

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARegexRunsTheEngineOnlyWhenItsLiteralsDoNotDecide(t *testing.T) {
	for source, want := range map[string]string{
		`failed|timeout`:      "failed,timeout",
		`time(d )?out`:        "timed out,timeout",
		`gr[ae]y|green`:       "gray,grey,green",
		`(?P<n>ab){2}`:        "abab",
		`^order$`:             "order, then the engine",
		`id-\d+ refused`:      " refused, then the engine",
		`(fail|error)+.*x`:    "fail,error, then the engine",
		`long\x{fffd}x`:       "long, then the engine",
		`a|\d+`:               ", then the engine",
		`(abc)?`:              ", then the engine",
		`[^\x00-\x{10ffff}]z`: "z, then the engine",
	} {
		p := regexPattern(source)
		var words []string
		for _, l := range p.literals {
			word := ""
			for _, c := range l {
				word += c.forms()[0]
			}
			words = append(words, word)
		}
		got := strings.Join(words, ",")
		if p.regex != nil {
			got += ", then the engine"
		}
		assert.Equal(t, want, got, source)
	}
}
