package web

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/entrain/entrain/internal/shellsort"
)

// A URL is a server's address. It is not a [url.URL] so that a page can use the
// browser's parser, and need not carry a second one.
type URL struct {
	Scheme   string // http or https
	Host     string // with the port, if one was given
	Hostname string // without port or brackets
	Path     string // escaped

	authority string // Host after any user and password, escaped
	query     string // encoded
}

// ParseURL parses a server's address and gives it the scheme http or https.
// In a browser it may be relative to the page. Its error is a refusal.
func ParseURL(raw string) (URL, error) {
	u := resolve(raw)
	if u.Hostname == "" {
		return URL{}, Refusal(strconv.Quote(raw) + " is not a URL such as https://example.com/")
	}
	switch u.Scheme {
	case "http", "ws":
		u.Scheme = "http"
	case "https", "wss":
		u.Scheme = "https"
	default:
		return URL{}, Refusal(strconv.Quote(raw) + " does not start with http:// or https://")
	}
	if _, port, _ := strings.Cut(u.Host[strings.IndexByte(u.Host, ']')+1:], ":"); port != "" {
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			return URL{}, Refusal(strconv.Quote(raw) + " has a port above 65535")
		}
	}
	return u, nil
}

// String returns the whole URL, with any user and password.
func (u URL) String() string {
	s := u.Scheme + "://" + u.authority + u.Path
	if u.query != "" {
		s += "?" + u.query
	}
	return s
}

// Query returns the parameters as [ParseQuery] reads them. The caller may change them.
func (u URL) Query() url.Values { return ParseQuery(u.query) }

// ParseQuery reads a query, without its "?", as a browser's URLSearchParams does. Unlike
// [url.ParseQuery] it drops no parameter: a semicolon is text, and so is a "%" that starts
// no escape. Bytes that are not UTF-8 stay as they are, for the caller to refuse.
func ParseQuery(query string) url.Values {
	values := url.Values{}
	for query != "" {
		var pair string
		pair, query, _ = strings.Cut(query, "&")
		if key, value, _ := strings.Cut(pair, "="); pair != "" {
			values.Add(unescape(key), unescape(value))
		}
	}
	return values
}

func unescape(text string) string {
	var plain []byte
	for i := 0; i < len(text); i++ {
		b := text[i]
		if b == '+' {
			b = ' '
		} else if b == '%' && i+2 < len(text) {
			if n, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				b, i = byte(n), i+2
			}
		}
		plain = append(plain, b)
	}
	return string(plain)
}

// Folder returns u with its path ending in a slash.
func (u URL) Folder() URL {
	u.Path = strings.TrimRight(u.Path, "/") + "/"
	return u
}

// Home returns the address of the folder that the page at u is in.
func (u *URL) Home() string { return u.Link("", nil).String() }

// Link returns where a plain relative path and a query lead from the page at u.
func (u URL) Link(path string, query url.Values) URL {
	folder := u.Path[:max(0, strings.LastIndexByte(u.Path, '/'))]
	u.Path, u.query = folder+"/"+path, encodeValues(query)
	return u
}

// encodeValues is [url.Values.Encode], whose sort would add 5 KB to a browser's download.
func encodeValues(values url.Values) string {
	var keys []string
	for key := range values {
		keys = append(keys, key)
	}
	shellsort.Sort(keys)
	var text string
	for _, key := range keys {
		for _, value := range values[key] {
			text += "&" + url.QueryEscape(key) + "=" + url.QueryEscape(value)
		}
	}
	return strings.TrimPrefix(text, "&")
}
