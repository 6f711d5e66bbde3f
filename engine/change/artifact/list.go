package artifact

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
)

// Lister returns the Lister of the artifacts of a type.
func (s *Service) Lister(typeName string) access.Lister {
	return func(view *access.View) ([]engine.Resource, error) {
		all, err := s.readable(view, typeName)
		return engine.Map(all, artifact.resource), err
	}
}
