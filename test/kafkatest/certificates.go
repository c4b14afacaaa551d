package kafkatest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Identity is a certificate with its key.
type Identity struct {
	tls.Certificate
	CertPEM, KeyPEM string
}

// NewCA makes a certificate authority.
func NewCA(t testing.TB, name string) Identity {
	t.Helper()
	return Identity{}.Issue(t, name, func(c *x509.Certificate) { c.IsCA, c.KeyUsage = true, x509.KeyUsageCertSign })
}

// ForLoopback makes an issued certificate valid for 127.0.0.1.
func ForLoopback(c *x509.Certificate) { c.IPAddresses = []net.IP{net.IPv4(127, 0, 0, 1)} }

// Issue signs a certificate with this common name, valid for a day unless edits say otherwise.
func (ca Identity) Issue(t testing.TB, name string, edits ...func(*x509.Certificate)) Identity {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
	}
	for _, edit := range edits {
		edit(template)
	}
	if ca.Leaf == nil {
		ca.Leaf, ca.PrivateKey = template, key
	}
	der, err := x509.CreateCertificate(rand.Reader, template, ca.Leaf, key.Public(), ca.PrivateKey)
	require.NoError(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	issued := Identity{
		CertPEM: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})),
		KeyPEM:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})),
	}
	issued.Certificate, err = tls.X509KeyPair([]byte(issued.CertPEM), []byte(issued.KeyPEM))
	require.NoError(t, err)
	return issued
}

// Pool trusts this certificate alone.
func (ca Identity) Pool() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(ca.Leaf)
	return pool
}
