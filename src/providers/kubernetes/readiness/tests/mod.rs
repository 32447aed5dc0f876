mod causes;
mod recording;
mod rules;
mod verdicts;
