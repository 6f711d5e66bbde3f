package audit

import "github.com/otflash/flash/engine/trust/access"

// ShortReads lets a test use up an allowance without making that many reads.
func (l *Log) ShortReads() *access.Limiter { return l.shortReads }
