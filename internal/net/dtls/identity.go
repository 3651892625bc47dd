package dtls

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"time"
)

// A Fingerprint is the SHA-256 of a certificate. Peers trust each other by it alone.
type Fingerprint [sha256.Size]byte

// An Identity is a key and its self-signed certificate.
type Identity struct{ certificate tls.Certificate }

// NewIdentity draws a key, for a certificate that outlasts the process.
func NewIdentity() (*Identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "entrain"}, NotBefore: now.AddDate(0, 0, -1), NotAfter: now.AddDate(20, 0, 0)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	return &Identity{tls.Certificate{Certificate: [][]byte{certificate}, PrivateKey: key}}, nil
}

// Fingerprint returns the certificate's.
func (id *Identity) Fingerprint() Fingerprint { return sha256.Sum256(id.certificate.Certificate[0]) }
