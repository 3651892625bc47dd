package ticket

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"hash"
	"strings"
	"testing"
	"time"
)

var (
	key = Key(strings.Repeat("k", 32))
	now = time.Unix(1000, 0)
)

// issue makes a token as a backend with no JWT library would.
func issue(alg string, h func() hash.Hash, key Key, claims string) string {
	encode := base64.RawURLEncoding.EncodeToString
	body := encode([]byte(`{"alg":"`+alg+`","typ":"JWT"}`)) + "." + encode([]byte(claims))
	if h == nil {
		return body + "."
	}
	mac := hmac.New(h, key)
	mac.Write([]byte(body))
	return body + "." + encode(mac.Sum(nil))
}

func signed(claims string) string { return issue("HS256", sha256.New, key, claims) }

func TestATicketFromAnotherIssuerIsAccepted(t *testing.T) {
	c, err := key.Check(signed(`{"sub":"u1","name":"Ada","room":"Final","exp":1060,"iss":"shop","aud":"game"}`), now)
	if err != nil || c.Subject != "u1" || c.Name != "Ada" || !c.Allows("final") || c.Allows("main") {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestEachBadTicketHasItsReason(t *testing.T) {
	const good = `{"sub":"u1","room":"*","exp":1060}`
	other := Key(strings.Repeat("x", 32))
	for name, c := range map[string]struct {
		token string
		want  error
	}{
		"none":               {"", ErrMissing},
		"not a token":        {"hello", ErrMalformed},
		"another key":        {issue("HS256", sha256.New, other, good), ErrForged},
		"another algorithm":  {issue("HS512", sha512.New, key, good), ErrForged},
		"unknown algorithm":  {issue("XX1", sha256.New, key, good), ErrForged},
		"unsigned":           {issue("none", nil, nil, good), ErrForged},
		"forged and expired": {issue("HS256", sha256.New, other, `{"sub":"u1","room":"*","exp":1}`), ErrForged},
		"expired":            {signed(`{"sub":"u1","room":"*","exp":990}`), ErrExpired},
		"early":              {signed(`{"sub":"u1","room":"*","exp":2000,"nbf":1500}`), ErrEarly},
		"no expiry":          {signed(`{"sub":"u1","room":"*"}`), ErrMalformed},
		"no account":         {signed(`{"room":"*","exp":1060}`), ErrMalformed},
		"no room":            {signed(`{"sub":"u1","exp":1060}`), ErrMalformed},
	} {
		claims, err := key.Check(c.token, now)
		if !errors.Is(err, c.want) || (claims.Subject != "") != errors.Is(c.want, ErrExpired) {
			t.Errorf("%s: got %+v, %v; want %v", name, claims, err, c.want)
		}
	}
}

func TestSignRefusesWhatNoServerWouldAccept(t *testing.T) {
	if _, err := Key("short").Sign(Claims{Room: "a"}); err == nil {
		t.Error("signed with a short key")
	}
	if _, err := key.Sign(Claims{}); err == nil {
		t.Error("signed a ticket with no room")
	}
	if _, err := key.Sign(Claims{Room: "a", Name: strings.Repeat("n", 700)}); err == nil {
		t.Error("signed a ticket that is too long to send")
	}
}
