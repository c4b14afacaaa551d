package cli

import (
	"cmp"
	"errors"
	"strings"

	"kafseek/proxy/broker"
	"kafseek/proxy/config"
	"kafseek/proxy/decode"
	"kafseek/proxy/scan"
)

// clusterFlags say which cluster to read. A flag beats its environment
// variable, which beats the file.
type clusterFlags struct {
	Brokers        string `group:"Cluster" env:"KAFKA_BROKERS" placeholder:"HOST:PORT,..." help:"Kafka brokers to start from."`
	SchemaRegistry string `group:"Cluster" env:"SCHEMA_REGISTRY_URL" placeholder:"URL" help:"A Confluent-compatible schema registry."`
	Config         string `group:"Cluster" env:"KAFSEEK_CONFIG" placeholder:"FILE" help:"A YAML file of settings."`
	Cluster        string `group:"Cluster" env:"KAFSEEK_CLUSTER" placeholder:"NAME" help:"One of the clusters that the file names."`
}

// target is an opened cluster with its settings.
type target struct {
	settings config.Cluster
	label    string // names it to people
	cluster  *broker.Cluster
	decoders *decode.Decoders
	scanner  *scan.Scanner // with no ceilings
}

// open connects to nothing yet. The caller closes the target.
func (f *clusterFlags) open() (*target, error) {
	file, err := config.Load(strings.TrimSpace(f.Config))
	if err != nil {
		return nil, err
	}
	settings, err := file.Cluster(f.Cluster)
	if err != nil {
		return nil, err
	}
	if settings.Brokers = cmp.Or(strings.TrimSpace(f.Brokers), settings.Brokers); settings.Brokers == "" {
		return nil, errors.New("no brokers were given; pass --brokers host:9092 or set KAFKA_BROKERS, or try kafseek demo")
	}
	seeds, err := broker.ParseSeeds(settings.Brokers)
	if err != nil {
		return nil, err
	}
	if url := strings.TrimSpace(f.SchemaRegistry); url != "" {
		settings.Decoding.Registry.URL = url
	}
	return newTarget(settings, seeds.Addrs)
}

func newTarget(settings config.Cluster, seeds []string) (*target, error) {
	decoders, err := decode.New(settings.Decoding)
	if err != nil {
		return nil, err
	}
	t := &target{settings: settings, label: cmp.Or(settings.Name, seeds[0]), cluster: broker.New(broker.Config{Seeds: seeds}), decoders: decoders}
	t.scanner = scan.New(t.cluster, scan.Limits{}).DecodeWith(decoders)
	return t, nil
}

func (t *target) close() {
	t.cluster.Close()
	t.decoders.Close()
}
