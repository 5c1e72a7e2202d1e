package turn

import (
	"encoding/json"
	"fmt"
	"reflect"

	fastjson "github.com/segmentio/encoding/json"
)

// Encode is for our own types, which always encode.
func Encode[T any](value T) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

// Decode reads what Encode wrote. Nothing gives the zero value.
func Decode[T any](encoded []byte) (value T, err error) {
	if len(encoded) > 0 {
		err = fastjson.Unmarshal(encoded, &value) // Every turn decodes its state.
	}
	return value, err
}

// StoredIntent is an Intent in JSON: an object whose one key is its kind.
type StoredIntent struct{ Intent }

// StoredPending is a Pending in JSON, likewise.
type StoredPending struct{ Pending }

// MarshalJSON implements json.Marshaler.
func (s StoredIntent) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]Intent{s.intent(): s.Intent})
}

// MarshalJSON implements json.Marshaler.
func (s StoredPending) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]Pending{s.pending(): s.Pending})
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *StoredIntent) UnmarshalJSON(data []byte) (err error) {
	s.Intent, err = decodeOneOf(data, Intents, Intent.intent)
	return err
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *StoredPending) UnmarshalJSON(data []byte) (err error) {
	s.Pending, err = decodeOneOf(data, pendings, Pending.pending)
	return err
}

func decodeOneOf[T any](data []byte, kinds []T, name func(T) string) (none T, err error) {
	byKind := map[string]json.RawMessage{} // The parser would make one of 5 kB.
	if err := fastjson.Unmarshal(data, &byKind); err != nil {
		return none, err
	}
	for _, kind := range kinds {
		if body, ok := byKind[name(kind)]; ok {
			value := reflect.New(reflect.TypeOf(kind))
			err := fastjson.Unmarshal(body, value.Interface())
			return value.Elem().Interface().(T), err
		}
	}
	return none, fmt.Errorf("a stored %v is of an unknown kind", reflect.TypeFor[T]())
}
