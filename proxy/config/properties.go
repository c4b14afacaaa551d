package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	javaprops "github.com/magiconair/properties"

	"kafseek/proxy/decode"
	"kafseek/proxy/login"
)

// properties are the settings of a Java Kafka client. Keys that do not concern
// the connection are ignored.
type properties struct {
	origin string // names them in errors
	dir    string
	values map[string]string
}

var clientKey = regexp.MustCompile(`(?m)^\s*(bootstrap\.servers|security\.protocol|(sasl|ssl)\.[a-z.]+)\s*=`)

func isProperties(path string, text []byte) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".properties":
		return true
	case ".yaml", ".yml":
		return false
	}
	return clientKey.Match(text)
}

func loadProperties(path string) (*properties, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return parseProperties(path, filepath.Dir(path), text)
}

var (
	lineNumber = regexp.MustCompile(`Line (\d+)`)
	// Java would end the value at such a line, and drop the rest of a login.
	spacedContinuation = regexp.MustCompile(`(?m)([^\\]\\)[ \t]+$`)
)

func parseProperties(origin, dir string, text []byte) (*properties, error) {
	loader := javaprops.Loader{Encoding: javaprops.UTF8, DisableExpansion: true}
	if !utf8.Valid(text) {
		loader.Encoding = javaprops.ISO_8859_1 // Java's own
	}
	text = spacedContinuation.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("$1"))
	parsed, err := loader.LoadBytes(append(text, "\n\n"...))
	if err != nil { // its message may quote the line
		return nil, fmt.Errorf(`%s: %s is not key=value, or has a \u that four hex digits do not follow`,
			origin, strings.ToLower(cmp.Or(lineNumber.FindString(err.Error()), "a line")))
	}
	p := &properties{origin: origin, dir: dir, values: map[string]string{}}
	for key, value := range parsed.Map() {
		p.values[strings.ToLower(key)] = strings.TrimSpace(value)
	}
	for _, section := range []string{"server", "access", "masking"} {
		if _, there := p.values[section]; there {
			return nil, fmt.Errorf("%s is read as Java properties, where %s: would be ignored; put that in a .yaml file, which can name these as its properties", origin, section)
		}
	}
	return p, nil
}

// unquoted drops quotes round a value, unless it is a secret: to Java they are part of it.
func unquoted(key, value string) string {
	last := len(value) - 1
	if last < 1 || value[0] != value[last] || value[0] != '"' && value[0] != '\'' || strings.HasSuffix(key, "password") || strings.HasSuffix(key, "secret") {
		return value
	}
	return value[1:last]
}

// get gives the first of the keys that has a value.
func (p *properties) get(keys ...string) string {
	for _, key := range keys {
		if value := p.values[key]; value != "" {
			return value
		}
	}
	return ""
}

// file reads a relative path from the working folder, as Java does, or failing
// that from beside the properties.
func (p *properties) file(keys ...string) string {
	path := p.get(keys...)
	if _, err := os.Stat(path); path == "" || err == nil || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.dir, path)
}

// apply replaces the cluster's TLS and login, and its brokers and registry if the properties name any.
func (p *properties) apply(c *Cluster) error {
	for key, value := range p.values {
		p.values[key] = unquoted(key, value)
	}
	err := p.callProviders()
	if err == nil {
		c.TLS, c.SASL, err = p.security()
	}
	if err == nil {
		err = p.applyRegistry(&c.Decoding.Registry, c.SASL)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.origin, err)
	}
	c.Brokers = cmp.Or(p.get("bootstrap.servers", "metadata.broker.list"), c.Brokers)
	return nil
}

func (p *properties) security() (tls *login.TLS, sasl *login.SASL, err error) {
	tls = p.tls()
	// With no protocol, the other keys show what was meant.
	useTLS, useSASL := *tls != login.TLS{}, p.get("sasl.jaas.config", "sasl.username") != ""
	switch protocol := strings.ToUpper(p.get("security.protocol")); protocol {
	case "":
	case "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL":
		useTLS, useSASL = strings.HasSuffix(protocol, "SSL"), strings.HasPrefix(protocol, "SASL")
	default:
		return nil, nil, errors.New("security.protocol must be PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL, alone on its line")
	}
	if !useTLS {
		tls = nil
	}
	if useSASL {
		sasl, err = p.sasl()
	}
	return tls, sasl, err
}

// tls also takes librdkafka's keys, which come in files of the same name.
func (p *properties) tls() *login.TLS {
	hostCheck, said := p.values["ssl.endpoint.identification.algorithm"]
	return &login.TLS{
		CAFile: p.file("ssl.ca.location"), CA: p.get("ssl.truststore.certificates", "ssl.ca.pem"),
		TruststoreFile: p.file("ssl.truststore.location"), TruststorePassword: p.get("ssl.truststore.password"),
		CertFile: p.file("ssl.certificate.location"), Cert: p.get("ssl.keystore.certificate.chain", "ssl.certificate.pem"),
		KeyFile: p.file("ssl.key.location"), Key: p.get("ssl.keystore.key", "ssl.key.pem"), KeyPassword: p.get("ssl.key.password"),
		KeystoreFile: p.file("ssl.keystore.location"), KeystorePassword: p.get("ssl.keystore.password"),
		SkipHostCheck: said && (hostCheck == "" || strings.EqualFold(hostCheck, "none")),
	}
}

func (p *properties) applyRegistry(r *decode.RegistrySettings, sasl *login.SASL) error {
	// Confluent's clients take these keys with or without the prefix.
	either := func(key string) string { return p.get("schema.registry."+key, key) }
	const ssl = "schema.registry.ssl."
	own := decode.RegistrySettings{
		URL: p.get("schema.registry.url"), Token: either("bearer.auth.token"),
		TruststoreFile: p.file(ssl + "truststore.location"), TruststorePassword: p.get(ssl + "truststore.password"),
		KeystoreFile: p.file(ssl + "keystore.location"), KeystorePassword: p.get(ssl + "keystore.password"), KeyPassword: p.get(ssl + "key.password"),
	}
	switch source, userInfo := strings.ToUpper(either("basic.auth.credentials.source")), either("basic.auth.user.info"); {
	case source == "SASL_INHERIT" && sasl != nil:
		own.Username, own.Password = sasl.Username, sasl.Password
	case source != "URL" && userInfo != "":
		if err := setUserInfo(&own, userInfo); err != nil {
			return fmt.Errorf("basic.auth.user.info: %w", err)
		}
	}
	if own != noRegistry {
		own.URL = cmp.Or(own.URL, r.URL)
		*r = own
	}
	return nil
}
