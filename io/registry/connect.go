package registry

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/plumbline/plumbline/io/secret"
	"github.com/plumbline/plumbline/transforms/feed"
)

const (
	timeout  = 10 * time.Second // of one request
	maxReply = 16 << 20
)

// connection is a client of one registry.
type connection struct {
	*sr.Client
	// hosts is all of the address that an error may show.
	hosts string
}

// connect looks up the secrets of a config. It sends nothing.
func connect(config feed.Registry) (*connection, error) {
	for key, field := range map[string]*string{"url": &config.URL, "username": &config.Username, "password": &config.Password} {
		var err error
		if *field, err = secret.Ref(*field).Value(); err != nil {
			return nil, fmt.Errorf("registry.%s: %w", key, err)
		}
	}
	var urls, hosts []string
	for address := range strings.SplitSeq(config.URL, ",") {
		u, err := url.Parse(strings.TrimSpace(address))
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return nil, errors.New("registry.url must be like https://HOST:PORT")
		}
		urls, hosts = append(urls, u.String()), append(hosts, u.Host)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if config.CA != "" {
		authorities, err := loadAuthorities(config.CA)
		if err != nil {
			return nil, fmt.Errorf("registry.ca: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: authorities, MinVersion: tls.VersionTLS12}
	}
	options := []sr.ClientOpt{
		sr.URLs(urls...), sr.UserAgent("plumbline"),
		sr.HTTPClient(&http.Client{Transport: bounded{transport}, Timeout: timeout, CheckRedirect: stayOnHost}),
	}
	if config.Username != "" || config.Password != "" {
		options = append(options, sr.BasicAuth(config.Username, config.Password))
	}
	client, err := sr.NewClient(options...)
	return &connection{client, strings.Join(hosts, ",")}, err
}

// loadAuthorities reads a PEM file, whose path may come from the environment.
func loadAuthorities(ca string) (*x509.CertPool, error) {
	path, err := secret.Ref(strings.TrimPrefix(ca, "file:")).Value()
	if err != nil {
		return nil, err
	}
	return secret.Authorities(path)
}

// stayOnHost follows a few redirects, and none to a place that the user did not configure.
func stayOnHost(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}

// bounded limits the size of replies, which sr reads whole.
type bounded struct{ http.RoundTripper }

func (b bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := b.RoundTripper.RoundTrip(request)
	if err == nil {
		reply.Body = http.MaxBytesReader(nil, reply.Body, maxReply)
	}
	return reply, err
}
