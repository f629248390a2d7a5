"""What a paper can say of a study: who wrote its answers, and how its captions compare."""
