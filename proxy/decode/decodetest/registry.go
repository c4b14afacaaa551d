// Package decodetest has what it takes to try out decoding: a stand-in schema
// registry, encoders, and records written by Confluent's own serializers.
package decodetest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
)

// Schema is a schema as a registry's API gives it.
type Schema struct {
	ID         int32       `json:"id"`
	Subject    string      `json:"subject"`
	Version    int         `json:"version"`
	Type       string      `json:"schemaType,omitempty"` // PROTOBUF, JSON, or empty for Avro
	Text       string      `json:"schema"`
	References []Reference `json:"references,omitempty"`
	Deleted    bool        `json:"-"` // soft-deleted: found by id, or with deleted=true
}

// Reference pins a version of another subject.
type Reference struct {
	Name    string `json:"name"`
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

// Registry answers the two requests of a schema registry's API that reading
// needs. It is an http.Handler, and safe for concurrent use.
type Registry struct {
	routes   http.ServeMux
	requests atomic.Int64
	down     atomic.Bool

	mu      sync.Mutex
	schemas []Schema
}

// NewRegistry makes a registry that holds the schemas.
func NewRegistry(schemas ...Schema) *Registry {
	r := new(Registry)
	r.routes.HandleFunc("GET /schemas/ids/{id}", r.byID)
	r.routes.HandleFunc("GET /subjects/{subject}/versions/{version}", r.byVersion)
	for _, s := range schemas {
		r.Add(s)
	}
	return r
}

// Add registers a schema, unchecked, and returns its id. An id or version of
// zero is given the next one.
func (r *Registry) Add(s Schema) int32 {
	r.mu.Lock()
	defer r.mu.Unlock()
	id, version := int32(1), 1
	for _, other := range r.schemas {
		if id = max(id, other.ID+1); other.Subject == s.Subject {
			version = max(version, other.Version+1)
		}
	}
	if s.ID == 0 {
		s.ID = id
	}
	if s.Version == 0 {
		s.Version = version
	}
	r.schemas = append(r.schemas, s)
	return s.ID
}

// SetDown makes the registry drop every connection unanswered, or answer again.
func (r *Registry) SetDown(down bool) { r.down.Store(down) }

// Requests counts the requests so far.
func (r *Registry) Requests() int { return int(r.requests.Load()) }

func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if r.requests.Add(1); r.down.Load() {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/vnd.schemaregistry.v1+json")
	r.routes.ServeHTTP(w, request)
}

func (r *Registry) byID(w http.ResponseWriter, request *http.Request) {
	r.answer(w, `{"error_code":40403,"message":"Schema not found"}`, func(s Schema) bool {
		return strconv.Itoa(int(s.ID)) == request.PathValue("id")
	})
}

func (r *Registry) byVersion(w http.ResponseWriter, request *http.Request) {
	r.answer(w, `{"error_code":40402,"message":"Version not found"}`, func(s Schema) bool {
		return s.Subject == request.PathValue("subject") && strconv.Itoa(s.Version) == request.PathValue("version") &&
			(!s.Deleted || request.FormValue("deleted") == "true")
	})
}

func (r *Registry) answer(w http.ResponseWriter, notFound string, wanted func(Schema) bool) {
	r.mu.Lock()
	schemas := r.schemas
	r.mu.Unlock()
	if i := slices.IndexFunc(schemas, wanted); i >= 0 {
		_ = json.NewEncoder(w).Encode(schemas[i]) // a client that has gone needs no answer
	} else {
		w.WriteHeader(http.StatusNotFound)
		_, _ = w.Write([]byte(notFound))
	}
}
