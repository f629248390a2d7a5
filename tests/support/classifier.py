"""Fine-tunes the first layers of a small public model as a multi-label classifier."""

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

BASE = "sentence-transformers/all-MiniLM-L6-v2"


def train_classifier(folder, texts, truth, labels, epochs=2):
    torch.manual_seed(0)
    tokenizer, truth = AutoTokenizer.from_pretrained(BASE), torch.as_tensor(truth).float()
    model = AutoModelForSequenceClassification.from_pretrained(
        BASE, id2label=dict(enumerate(labels)), problem_type="multi_label_classification", num_hidden_layers=2
    ).train()
    model.bert.embeddings.requires_grad_(False)
    model.classifier.bias.data = torch.logit(truth.mean(0).clamp(1e-3, 0.5))
    groups = [{"params": model.bert.parameters(), "lr": 2e-4}, {"params": model.classifier.parameters(), "lr": 3e-3}]
    optimiser = torch.optim.AdamW(groups)
    batches = torch.tensor([len(text) for text in texts]).argsort().split(32)
    for _ in range(epochs):
        for number in torch.randperm(len(batches)):
            rows = batches[number]
            batch = tokenizer(
                [texts[row] for row in rows], padding=True, truncation=True, max_length=40, return_tensors="pt"
            )
            optimiser.zero_grad()
            model(**batch, labels=truth[rows]).loss.backward()
            optimiser.step()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
