package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kafseek/shared/wire"
)

func load(t *testing.T, text, cluster string) (Cluster, error) {
	path := filepath.Join(t.TempDir(), "kafseek.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	file, err := Load(path)
	if err != nil {
		return Cluster{}, err
	}
	return file.Cluster(cluster)
}

const sample = `site: https://kafseek.example.com
pipelines:
  orders:
    - {stage: validate, group: validator, in: orders.received, out: [orders.validated, orders.held]}
    - {group: payments, in: orders.validated, deadLetter: orders.dlq}
clusters:
  prod:
    brokers: [a:9092, b:9092]
  test:
    brokers: c:9092
    site: http://localhost:8080
`

func TestNamedClusterInheritsWhatItDoesNotSet(t *testing.T) {
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", " \r\n"), "---\n" + sample + "---\n"} {
		prod, err := load(t, text, " PROD ")
		require.NoError(t, err)
		assert.Equal(t, []string{"prod", "a:9092,b:9092", "https://kafseek.example.com"}, []string{prod.Name, prod.Brokers, prod.Site})
		assert.Equal(t, []wire.Stage{
			{Name: "validate", Group: "validator", In: []string{"orders.received"}, Out: []string{"orders.validated", "orders.held"}},
			{Name: "payments", Group: "payments", In: []string{"orders.validated"}, DeadLetter: []string{"orders.dlq"}},
		}, prod.Pipelines["orders"])

		test, err := load(t, text, "test")
		require.NoError(t, err)
		assert.Equal(t, "http://localhost:8080", test.Site)
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for text, says := range map[string]string{
		"brokers: a\nbrokres: b":                                 `line 2: unknown key "brokres"`,
		"clusters:\n  a:\n    sight: x":                          `line 3: unknown key "sight"`,
		"clusters: hunter2":                                      "line 1: this key does not take",
		"logUrl: javascript:alert(1)":                            "line 1: an address must start with https://",
		"pipelines:\n  p:\n    - {group: g, in: a, outt: b}":     `line 3: unknown key "outt"`,
		"pipelines:\n  p:\n    - {group: g}":                     `line 3: a stage needs`,
		"pipelines:\n  p:\n    - {group: g, in: a.*}":            "not globs",
		"pipelines:\n  p: [{group: g, in: a},{group: g, in: b}]": "already has a stage",
		"brokers: a\n---\nbrokers: b":                            "second YAML document",
		"sasl:\n  pasword: hunter2":                              `line 2: unknown key "pasword"; the nearest known one is "password"`,
		"tls:\n  ca_file: x":                                     `line 2: unknown key "ca_file"; the nearest known one is "caFile"`,
		"tls:\n  enabled: true":                                  "the keys here are caFile, ",
		"schemaRegistry: {user: a}":                              `the nearest known one is "username"`,
		"sasl: {password:hunter2}":                               `"password" needs a colon and a space`,
		"sasl:\n  password: *hunter2":                            "put it in quotes",
		"sasl: hunter2":                                          "line 1: this key does not take",
		"sasl:\n  password: ${KAFSEEK_UNSET}":                    "sasl.password: the environment variable KAFSEEK_UNSET is not set",
		"sasl: {password: hunter2}\nclusters: {a: {}}":           "never inherit a login",
		"tls: {keyFile: k}\nclusters: {a: {}}":                   "never inherit a login",
		"properties: password=hunter2":                           "path of a file",
		"sasl:\n\tpassword: hunter2":                             "line 2 is indented with a tab",
		"```yaml\nbrokers: a\n```":                               "line 1 is a Markdown fence",
		"sasl:\n  username:\u00a0a\n  password: hunter2":         "line 2 holds a no-break space",
		"sasl: {password: ${SECRET}}":                            "needs quotes",
		sample:                                                   "choose one with --cluster: prod, test",
		strings.Repeat("#", 2<<20):                               "too large",
	} {
		_, err := load(t, text, "")
		assert.ErrorContains(t, err, says)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestVariablesAreFilledInWithinLists(t *testing.T) {
	t.Setenv("HOSTS", "a.example, b.example")
	t.Setenv("GROUP", "cn=sre,ou=staff")
	var file File
	require.NoError(t, file.parse([]byte("server:\n  allowHosts: ${HOSTS}\naccess:\n  tokens: [{name: ci, groups: '${GROUP}'}]")))
	server, err := file.ServerSettings()
	require.NoError(t, err)
	assert.Equal(t, names{"a.example", "b.example"}, server.AllowHosts)
	identity, err := file.Identity()
	require.NoError(t, err)
	assert.Equal(t, []string{"cn=sre,ou=staff"}, identity.Tokens[0].Groups)

	require.NoError(t, file.parse([]byte("access:\n  oidc:\n    audiences: ${KAFSEEK_UNSET}")))
	_, err = file.Identity()
	assert.ErrorContains(t, err, "access.oidc.audiences: the environment variable KAFSEEK_UNSET is not set")
}
