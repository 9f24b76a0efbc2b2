package kafka_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/io/secret"
	"github.com/plumbline/plumbline/io/store"
)

// Every password starts with hidden, which no message may show.
const (
	hidden   = "hunter2"
	user     = "reader"
	password = hidden + "-right"
)

const mismatch = "kafka.tls or kafka.sasl does not match"

// listeners holds the address of a listener of each kind. That of SASL has TLS too.
type listeners struct{ plain, tls, mutual, sasl string }

func TestSecuredFake(t *testing.T) {
	t.Parallel()
	keys := newKeys(t)
	pair, err := tls.LoadX509KeyPair(keys.Cert, keys.Key)
	require.NoError(t, err)
	trusted := x509.NewCertPool()
	trusted.AddCert(pair.Leaf)
	secure := kfake.TLS(&tls.Config{Certificates: []tls.Certificate{pair}})
	mutual := kfake.TLS(&tls.Config{Certificates: []tls.Certificate{pair}, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert})
	start := func(options ...kfake.Opt) string { return fake(t, 1, options...).ListenAddrs()[0] }
	testSecured(t, keys, listeners{start(), start(secure), start(mutual), start(secure, kfake.EnableSASL(),
		kfake.Superuser("PLAIN", user, password), kfake.Superuser("SCRAM-SHA-256", user, password), kfake.Superuser("SCRAM-SHA-512", user, password))},
		mismatch) // it hangs up at a wrong password
}

func TestSecuredApache(t *testing.T) {
	apache(t)
	keys := newKeys(t)
	port, err := rig.FreePorts(5)
	require.NoError(t, err)
	at := listeners{rig.Loopback(port), rig.Loopback(port + 2), rig.Loopback(port + 3), rig.Loopback(port + 4)}
	const module = "sasl.jaas.config=org.apache.kafka.common.security."
	broker, err := rig.StartKafkaAt(t.Context(), t.TempDir(), port,
		fmt.Sprintf("listeners=PLAINTEXT://%s,CONTROLLER://%s,SSL://%s,MUTUAL://%s,SASL://%s", at.plain, rig.Loopback(port+1), at.tls, at.mutual, at.sasl),
		"listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,MUTUAL:SSL,SASL:SASL_SSL",
		"ssl.keystore.type=PEM", "ssl.keystore.location="+keys.Key, "ssl.truststore.type=PEM", "ssl.truststore.location="+keys.CA,
		"listener.name.mutual.ssl.client.auth=required",
		"sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
		fmt.Sprintf("listener.name.sasl.plain.%splain.PlainLoginModule required user_%s=%q;", module, user, password),
		"listener.name.sasl.scram-sha-256."+module+"scram.ScramLoginModule required;",
		"listener.name.sasl.scram-sha-512."+module+"scram.ScramLoginModule required;")
	require.NoError(t, err)
	t.Cleanup(broker.Kill)

	client, err := kgo.NewClient(kgo.SeedBrokers(at.plain))
	require.NoError(t, err)
	defer client.Close()
	for _, mechanism := range []kadm.ScramMechanism{kadm.ScramSha256, kadm.ScramSha512} {
		altered, err := kadm.NewClient(client).AlterUserSCRAMs(t.Context(), nil,
			[]kadm.UpsertSCRAM{{User: user, Mechanism: mechanism, Iterations: 4096, Password: password}})
		require.NoError(t, err)
		require.NoError(t, altered.Error())
	}
	s := newSite(t, kafka.Config{Brokers: []string{at.sasl}, TLS: &kafka.TLS{CA: keys.CA}, SASL: login(t, "scram-sha-512", password)})
	s.await(func() bool { _, err := s.Kafka.Ensure(t.Context(), "known", 1); return err == nil }) // once the broker knows the user
	testSecured(t, keys, at, "SASL Authentication Failed")
}

func testSecured(t *testing.T, keys kafka.TLS, at listeners, wrongPassword string) {
	trusting := &kafka.TLS{CA: keys.CA}
	config := func(broker string, tls *kafka.TLS, sasl *kafka.SASL) kafka.Config {
		return kafka.Config{Brokers: []string{broker}, TLS: tls, SASL: sasl}
	}
	for name, config := range map[string]kafka.Config{
		"TLS":           config(at.tls, trusting, nil),
		"mutual TLS":    config(at.mutual, &keys, nil),
		"PLAIN":         config(at.sasl, trusting, login(t, "PLAIN", password)),
		"SCRAM-SHA-256": config(at.sasl, trusting, login(t, "scram-sha-256", password)),
		"SCRAM-SHA-512": config(at.sasl, trusting, login(t, "scram-sha-512", password)),
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, config)
			answers := s.send(2, 300)
			require.Equal(t, answers.Counts, s.stream())
			require.Equal(t, answers.BatchCount, s.backfill().Counts.Accepted)
		})
	}
	together(t, map[string]failure{
		"wrong PLAIN password":  {config(at.sasl, trusting, login(t, "plain", hidden+"-wrong")), wrongPassword},
		"wrong SCRAM password":  {config(at.sasl, trusting, login(t, "scram-sha-512", hidden+"-wrong")), wrongPassword},
		"no login":              {config(at.sasl, trusting, nil), mismatch},
		"untrusted authority":   {config(at.tls, &kafka.TLS{CA: newKeys(t).CA}, nil), "unknown authority"},
		"another server name":   {config(at.tls, &kafka.TLS{CA: keys.CA, ServerName: "other.invalid"}, nil), "other.invalid"},
		"no client certificate": {config(at.mutual, trusting, nil), "kafka.tls"},
		"plaintext against TLS": {config(at.tls, nil, nil), mismatch},
		"TLS against plaintext": {config(at.plain, trusting, nil), mismatch},
		"login against no SASL": {config(at.tls, trusting, login(t, "plain", password)), "(?i)sasl"},
	}, testFailure)
}

func login(t *testing.T, mechanism, password string) *kafka.SASL {
	path := filepath.Join(t.TempDir(), "password")
	require.NoError(t, os.WriteFile(path, []byte(password+"\n"), 0o600))
	return &kafka.SASL{Mechanism: mechanism, Username: user, Password: secret.Ref("file:" + path)}
}

// Beam puts the JSON form of each DoFn in the job graph.
func TestNoSecretInTheGraph(t *testing.T) {
	keys := newKeys(t)
	config := kafka.Config{TLS: &keys, SASL: login(t, "plain", password)}
	pipeline, s := beam.NewPipelineWithRoot()
	kafka.Read(s, kafka.Source{Kafka: config}, store.Attempt{})
	kafka.ReadRange(s, kafka.Topic{Kafka: config}, nil)
	edges, _, err := pipeline.Build()
	require.NoError(t, err)
	sources := 0
	for _, edge := range edges {
		if edge.DoFn != nil {
			text, err := json.Marshal(edge.DoFn.Recv)
			require.NoError(t, err)
			require.Contains(t, string(text), config.SASL.Password)
			require.NotRegexp(t, hidden+"|PRIVATE KEY", string(text))
			sources++
		}
	}
	require.Equal(t, 2, sources)
}
