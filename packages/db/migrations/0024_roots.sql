ALTER TABLE "runners" ADD COLUMN "roots" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "runners" ADD COLUMN "clones" jsonb DEFAULT '[]'::jsonb NOT NULL;