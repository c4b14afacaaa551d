package packaging_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Each script loads the completion, presses Tab at the end of the line in its
// argument, and prints what is offered.
var shells = map[string]string{
	// Readline makes "=" a word of its own.
	"bash": `source <(kafseek completion bash)
		read -ra COMP_WORDS <<<"${1//=/ = }"; [[ $1 == *' ' ]] && COMP_WORDS+=('')
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		$(complete -p kafseek | sed 's/.*-F \([^ ]*\).*/\1/'); printf '%s\n' "${COMPREPLY[@]}"`,
	// Outside the line editor, the function that would draw the menu prints it.
	"zsh": `compdef() { completer=$1 }; _files() {}; _describe() { print -l -- ${${(P)2}%%:*} }
		source <(kafseek completion zsh)
		words=("${(@s: :)1}"); CURRENT=$#words; $completer`,
	"fish": `kafseek completion fish | source; complete -C $argv[-1] | cut -f1`,
}

func TestTabOffersCommandsFlagsAndValuesInEveryShell(t *testing.T) {
	t.Parallel()
	for shell, script := range shells {
		for line, want := range map[string]string{
			"kafseek se":                       "search serve",
			"kafseek search orders --scan":     "--scan-cap",
			"kafseek serve --auth ":            "header none oidc token",
			"kafseek serve --auth=to":          "token",
			"kafseek serve --auth=none --base": "--base-path",
			"kafseek plan reb":                 "rebalance",
			"kafseek completion ":              "bash fish zsh",
			"kafseek serve --config ":          "",
		} {
			offered := run(t, t.TempDir(), "env", "HOME="+t.TempDir(), "PATH="+filepath.Dir(program)+":/usr/bin:/bin", tool(t, shell), "-c", script, shell, line)
			assert.ElementsMatch(t, strings.Fields(want), strings.Fields(strings.ReplaceAll(offered, "--auth=", "")), "%s: %s", shell, line)
		}
	}
}

// flagsOf lists the flags that a command's help names.
func flagsOf(t *testing.T, command string) (flags []string) {
	for _, match := range regexp.MustCompile(`(?m)^ {2,6}(--[a-z-]+)`).FindAllStringSubmatch(run(t, repo, program, command, "--help"), -1) {
		flags = append(flags, match[1])
	}
	assert.NotEmpty(t, flags)
	return flags
}
