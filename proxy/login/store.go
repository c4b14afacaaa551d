package login

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"
)

const maxStoreBytes = 4 << 20

// source is a setting that gives certificates or a key, by file or in place.
type source struct{ setting, file, content string }

func (s source) unset() bool { return s.file == "" && s.content == "" }

func (s source) String() string { return strings.TrimSpace(s.setting + " " + s.file) }

// store is what a source holds. Of several keys it has the first.
type store struct {
	certificates []*x509.Certificate
	key          crypto.PrivateKey
}

type passwords struct {
	store, key string
	skipKeys   bool
}

var (
	errStorePassword = errors.New("its password is wrong or missing")
	errKeyPassword   = errors.New("the password of its key is wrong or missing")
	errUnknownForm   = errors.New("it is damaged, or is not PEM, PKCS12 or JKS")
)

func (s source) read(with passwords) (held store, err error) {
	if strings.Contains(s.file, "-----BEGIN") || len(s.file) > 1024 {
		return store{}, fmt.Errorf("%s: give the path of a file, not its content", s.setting)
	}
	data := []byte(s.content)
	if s.file != "" {
		data, err = readFile(s.file)
	}
	if err == nil {
		held, err = parseStore(data, with)
	}
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return store{}, fmt.Errorf("%s: %w", s, err)
	}
	return held, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxStoreBytes+1))
	if len(data) > maxStoreBytes {
		return nil, errors.New("it is over 4 MiB, which is too large for certificates")
	}
	return data, err
}

// parseStore goes by content, since keytool writes PKCS12 even to a file named .jks.
func parseStore(data []byte, with passwords) (held store, err error) {
	defer func() {
		if recover() != nil { // the ciphers panic on a key that was cut short
			err = errUnknownForm
		}
	}()
	switch {
	case bytes.HasPrefix(data, []byte("\xfe\xed\xfe\xed")):
		return parseJKS(data, with)
	case bytes.Contains(data, []byte("-----BEGIN ")):
		return parsePEM(data, with)
	}
	if certificate, err := x509.ParseCertificate(data); err == nil {
		return store{certificates: []*x509.Certificate{certificate}}, nil
	}
	return parsePKCS12(data, with.store)
}

// pemBlock is looser than package pem, since a properties file joins the lines.
var pemBlock = regexp.MustCompile(`(?s)-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END `)

func parsePEM(data []byte, with passwords) (held store, err error) {
	for _, block := range pemBlock.FindAllStringSubmatch(string(data), -1) {
		kind, body := block[1], strings.Join(strings.Fields(strings.ReplaceAll(block[2], `\n`, "")), "")
		isKey := strings.HasSuffix(kind, "PRIVATE KEY") && !with.skipKeys && held.key == nil
		der, badBase64 := base64.StdEncoding.DecodeString(body)
		switch {
		case !isKey && kind != "CERTIFICATE":
		case strings.HasPrefix(body, "Proc-Type:"):
			err = errOldEncryption
		case badBase64 != nil:
			err = errUnknownForm
		case isKey:
			held.key, err = parseKey(kind, der, with.key)
		default:
			err = held.add(der)
		}
		if err != nil {
			return store{}, err
		}
	}
	return held, nil
}

var errOldEncryption = errors.New("its key is encrypted in an old way; convert it with openssl pkcs8 -topk8 -v2 aes-256-cbc")

func parseKey(kind string, der []byte, password string) (crypto.PrivateKey, error) {
	switch kind {
	case "RSA PRIVATE KEY":
		return x509.ParsePKCS1PrivateKey(der)
	case "EC PRIVATE KEY":
		return x509.ParseECPrivateKey(der)
	case "ENCRYPTED PRIVATE KEY":
		key, _, err := pkcs8.ParsePrivateKey(der, []byte(password))
		switch {
		case err == nil:
			return key, nil
		case password != "" && strings.Contains(err.Error(), "supported"):
			return nil, errOldEncryption
		}
		return nil, errKeyPassword
	}
	return x509.ParsePKCS8PrivateKey(der)
}

func (s *store) add(der []byte) error {
	certificate, err := x509.ParseCertificate(der)
	if err == nil {
		s.certificates = append(s.certificates, certificate)
	}
	return err
}

func parsePKCS12(data []byte, password string) (store, error) {
	key, first, rest, keyErr := pkcs12.DecodeChain(data, password)
	if keyErr == nil {
		return store{append([]*x509.Certificate{first}, rest...), key}, nil
	}
	trusted, err := pkcs12.DecodeTrustStore(data, password)
	switch {
	case err == nil:
		return store{certificates: trusted}, nil
	case errors.Is(keyErr, pkcs12.ErrIncorrectPassword), errors.Is(keyErr, pkcs12.ErrDecryption):
		return store{}, errStorePassword
	case strings.Contains(keyErr.Error(), "error reading P12 data"):
		return store{}, errUnknownForm
	}
	return store{}, fmt.Errorf("it must hold one key with its certificates, or certificates that keytool imported (%w)", keyErr)
}

func parseJKS(data []byte, with passwords) (held store, err error) {
	jks := keystore.New(keystore.WithOrderedAliases())
	if err := jks.Load(bytes.NewReader(data), latin1(with.store)); err != nil {
		// The digest is checked last. As in Java, no password means no check.
		if !strings.Contains(err.Error(), "invalid digest") {
			return store{}, errUnknownForm
		} else if with.store != "" {
			return store{}, errStorePassword
		}
	}
	for _, alias := range jks.Aliases() {
		chain, _ := jks.GetPrivateKeyEntryCertificateChain(alias) // none for a trusted certificate
		if trusted, err := jks.GetTrustedCertificateEntry(alias); err == nil {
			chain = append(chain, trusted.Certificate)
		}
		for _, certificate := range chain {
			if err := held.add(certificate.Content); err != nil {
				return store{}, err
			}
		}
		if jks.IsPrivateKeyEntry(alias) && !with.skipKeys && held.key == nil {
			entry, err := jks.GetPrivateKeyEntry(alias, latin1(with.key))
			if err != nil {
				return store{}, errKeyPassword
			}
			if held.key, err = x509.ParsePKCS8PrivateKey(entry.PrivateKey); err != nil {
				return store{}, err
			}
		}
	}
	return held, nil
}

// latin1 suits the JKS library, which takes each byte for one of Java's characters.
func latin1(password string) (chars []byte) {
	for _, r := range password {
		chars = append(chars, byte(r))
	}
	return chars
}
