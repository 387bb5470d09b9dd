package otlp

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// loadCertificates returns nil if the variables name none.
func (s *signal) loadCertificates() (*tls.Config, error) {
	authority := s.setting("CERTIFICATE")
	certificate, key := s.setting("CLIENT_CERTIFICATE"), s.setting("CLIENT_KEY")
	if authority == "" && certificate == "" && key == "" {
		return nil, nil
	}
	config := &tls.Config{}
	if authority != "" {
		config.RootCAs = x509.NewCertPool()
		data, err := os.ReadFile(authority)
		if err == nil && !config.RootCAs.AppendCertsFromPEM(data) {
			err = fmt.Errorf("%s holds no PEM certificate", authority)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.variable("CERTIFICATE"), err)
		}
	}
	if (certificate == "") != (key == "") {
		return nil, fmt.Errorf("%s and %s must be set together", s.variable("CLIENT_CERTIFICATE"), s.variable("CLIENT_KEY"))
	}
	if certificate != "" {
		pair, err := tls.LoadX509KeyPair(certificate, key)
		if err != nil {
			return nil, fmt.Errorf("%s and _CLIENT_KEY: %w", s.variable("CLIENT_CERTIFICATE"), err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
