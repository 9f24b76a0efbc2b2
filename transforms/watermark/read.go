package watermark

// Read returns the number of offsets that lie behind the job, over all its attempts.
func (p *Progress) Read() (read int64) {
	for _, part := range p.Partitions {
		read += part.Next
	}
	return read
}
