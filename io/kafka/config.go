package kafka

import (
	"crypto/tls"
	"fmt"
	"strings"

	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"

	"github.com/plumbline/plumbline/io/secret"
)

// Config says how to reach a cluster.
type Config struct {
	Brokers []string `yaml:"brokers"`
	// TLS, unless nil, encrypts every connection.
	TLS *TLS `yaml:"tls,omitempty"`
	// SASL, unless nil, authenticates every connection.
	SASL *SASL `yaml:"sasl,omitempty"`
}

// TLS names PEM files. With none, the system's authorities are trusted and no client certificate is shown.
type TLS struct {
	CA   string `yaml:"ca"`
	Cert string `yaml:"cert"`
	Key  string `yaml:"key"`
	// ServerName is the name that the brokers' certificates must have. The default is each broker's host.
	ServerName string `yaml:"server_name"`
}

// SASL is a user and the way to prove it.
type SASL struct {
	// Mechanism is plain, scram-sha-256 or scram-sha-512, in any case.
	Mechanism string     `yaml:"mechanism"`
	Username  secret.Ref `yaml:"username"`
	Password  secret.Ref `yaml:"password"`
}

func (t *TLS) load() (*tls.Config, error) {
	if t == nil {
		return nil, nil
	}
	config := &tls.Config{ServerName: t.ServerName, MinVersion: tls.VersionTLS12}
	if t.CA != "" {
		var err error
		if config.RootCAs, err = secret.Authorities(t.CA); err != nil {
			return nil, fmt.Errorf("kafka.tls.ca: %w", err)
		}
	}
	if t.Cert != "" || t.Key != "" {
		pair, err := tls.LoadX509KeyPair(t.Cert, t.Key)
		if err != nil {
			return nil, fmt.Errorf("kafka.tls.cert and kafka.tls.key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (s *SASL) load() (sasl.Mechanism, error) {
	if s == nil {
		return nil, nil
	}
	username, err := s.Username.Value()
	if err != nil {
		return nil, fmt.Errorf("kafka.sasl.username: %w", err)
	}
	password, err := s.Password.Value()
	if err != nil {
		return nil, fmt.Errorf("kafka.sasl.password: %w", err)
	}
	switch strings.ToLower(s.Mechanism) {
	case "plain":
		return plain.Mechanism{Username: username, Password: password}, nil
	case "scram-sha-256":
		return scram.Mechanism(scram.SHA256, username, password)
	case "scram-sha-512":
		return scram.Mechanism(scram.SHA512, username, password)
	default:
		return nil, fmt.Errorf("kafka.sasl.mechanism: %q is not plain, scram-sha-256 or scram-sha-512", s.Mechanism)
	}
}
