package artifact

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
)

// Lister returns the Lister of the artifacts of a type, or of every type if that is empty.
func (s *Service) Lister(typeName string) access.Lister {
	return func(view *access.View) ([]engine.Resource, error) {
		if typeName == "" {
			all, err := s.readableOfAnyType(view)
			return engine.Map(all, artifact.resource), err
		}
		all, err := s.readable(view, typeName)
		return engine.Map(all, artifact.resource), err
	}
}
