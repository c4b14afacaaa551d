// Package registry fetches schemas by id from a Confluent-compatible schema
// registry, and remembers them. It only ever reads.
package registry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/twmb/franz-go/pkg/sr"
)

const (
	requestTimeout = 3 * time.Second
	maxSchemaBytes = 8 << 20 // of one answer, and of a schema with its references
	maxReferences  = 256
)

// Type is a schema language.
type Type = sr.SchemaType

// The languages that a registry holds.
const (
	Avro       = sr.TypeAvro
	Protobuf   = sr.TypeProtobuf
	JSONSchema = sr.TypeJSON
)

// Schema is a schema with all that it refers to.
type Schema struct {
	ID      int32
	Type    Type
	Text    string
	Imports []Import // each comes after those that it refers to
}

// Import is a schema that another refers to, at its pinned version.
type Import struct {
	Name string // a type's name in Avro, a file's in Protobuf
	Text string
}

func (s *Schema) size() int {
	size := len(s.Text)
	for _, i := range s.Imports {
		size += len(i.Text)
	}
	return size
}

// Client talks to one registry. It is safe for concurrent use.
type Client struct {
	api       *sr.Client
	transport *http.Transport
}

// NewClient checks the settings, without connecting. Its errors hold no secret.
func NewClient(s Settings) (*Client, error) { return newClient(s, requestTimeout) }

func newClient(s Settings, timeout time.Duration) (*Client, error) {
	urls, err := s.addresses()
	if err != nil {
		return nil, err
	}
	if len(urls) == 0 {
		return nil, errors.New("schemaRegistry.url: it is missing; set it or --schema-registry")
	}
	options, err := s.credentials()
	if err != nil {
		return nil, err
	}
	c := &Client{transport: &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute}}
	if c.transport.TLSClientConfig, err = s.tls(); err != nil {
		return nil, err
	}
	c.api, err = sr.NewClient(append(options, sr.URLs(urls...), sr.UserAgent("kafseek"),
		sr.HTTPClient(&http.Client{Transport: bounded{c.transport}, Timeout: timeout}))...)
	return c, err
}

// bounded limits the size of answers.
type bounded struct{ http.RoundTripper }

func (b bounded) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := b.RoundTripper.RoundTrip(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxSchemaBytes)
	}
	return response, err
}

// Close ends idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Check makes the request that a search would, so it needs no other rights.
func (c *Client) Check(ctx context.Context) error {
	_, err := c.api.SchemaByID(ctx, 1)
	if err = classify(err); errors.Is(err, ErrMissing) {
		return nil
	}
	return err
}

// Fetch gets a schema and, in turn, those that it refers to.
func (c *Client) Fetch(ctx context.Context, id int32) (*Schema, error) {
	root, err := c.api.SchemaByID(ctx, int(id))
	switch {
	case err != nil:
		return nil, classify(err)
	case root.Schema == "":
		return nil, errNotARegistry
	}
	schema := &Schema{ID: id, Type: root.Type, Text: root.Schema}
	if schema.Type == JSONSchema {
		return schema, nil // JSON is read without its schema
	}
	// A pinned version still serves old records after it is soft-deleted.
	return schema, c.follow(sr.WithParams(ctx, sr.ShowDeleted), schema, root.References, map[sr.SchemaReference]bool{})
}

func (c *Client) follow(ctx context.Context, into *Schema, references []sr.SchemaReference, seen map[sr.SchemaReference]bool) error {
	for _, r := range references {
		if seen[r] {
			continue
		}
		if seen[r] = true; len(seen) > maxReferences || into.size() > maxSchemaBytes {
			return errTooLarge
		}
		found, err := c.api.SchemaByVersion(ctx, r.Subject, r.Version)
		if answer, ok := errors.AsType[*sr.ResponseError](err); ok && answer.StatusCode == http.StatusNotFound {
			return fmt.Errorf("it refers to version %d of subject %q, which the registry does not have", r.Version, r.Subject)
		} else if err != nil {
			return classify(err)
		}
		if err := c.follow(ctx, into, found.References, seen); err != nil {
			return err
		}
		into.Imports = append(into.Imports, Import{Name: r.Name, Text: found.Schema.Schema})
	}
	return nil
}
