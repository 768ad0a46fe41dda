"""The TSV exports of Qualisys Track Manager (QTM): markers and force plates."""
