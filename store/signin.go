package store

import "time"

// The buckets of sign-in at a provider.
var (
	// ProviderSignIns holds, under a user's id, when the provider last vouched for them.
	ProviderSignIns = memoBucket[time.Time]("provider_sign_ins")
	// FormerNames holds the id of each removed user, under their name in lower case.
	FormerNames = NewBucket[ID]("former_user_names")
)
