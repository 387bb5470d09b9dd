package otlp

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// marshalJSON gives OTLP's JSON, which differs from protobuf's: enumerations are
// numbers, and ids are hex. The request's ids must have been through asHex.
func marshalJSON(request proto.Message) ([]byte, error) {
	data, err := protojson.MarshalOptions{UseEnumNumbers: true}.Marshal(request)
	if err != nil {
		return nil, err
	}
	// protojson varies its spacing on purpose.
	var line bytes.Buffer
	err = json.Compact(&line, data)
	return line.Bytes(), err
}

// asHex replaces ids by the bytes whose base64, which protojson writes, is the
// hex that OTLP wants.
func asHex(ids ...*[]byte) {
	for _, id := range ids {
		*id, _ = base64.StdEncoding.DecodeString(hex.EncodeToString(*id))
	}
}
