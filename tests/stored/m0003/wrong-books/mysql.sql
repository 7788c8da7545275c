/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!50503 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40014 SET @OLD_UNIQUE_CHECKS=@@UNIQUE_CHECKS, UNIQUE_CHECKS=0 */;
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;
DROP TABLE IF EXISTS `api_keys`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `api_keys` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `hash` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `role` varchar(16) COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) COLLATE utf8mb4_bin DEFAULT NULL,
  `cabinet_id` bigint DEFAULT NULL,
  `created_by` bigint DEFAULT NULL,
  `created_at` bigint NOT NULL,
  `expires_at` bigint DEFAULT NULL,
  `last_used_at` bigint DEFAULT NULL,
  `version` bigint NOT NULL,
  `deleted` tinyint(1) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `hash` (`hash`),
  KEY `keys_by_tenant` (`tenant_id`,`id`),
  KEY `keys_by_cabinet` (`cabinet_id`,`role`),
  KEY `keys_by_maker` (`created_by`,`role`),
  KEY `keys_by_expiry` (`expires_at`)
) ENGINE=InnoDB AUTO_INCREMENT=1798696515979371 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `api_keys` WRITE;
/*!40000 ALTER TABLE `api_keys` DISABLE KEYS */;
INSERT INTO `api_keys` VALUES (1798696515979369,1,'343be2fcec0ca07357505cb98f472b6a17ad3b8b86ad8e0e271d9c373d892604','admin','First admin key',NULL,NULL,1798696515979370,NULL,1798696517962295,1,0),(1798696515979370,1,'c0a140ba20c974637d89ef95a970131ccd80c958fbb0a59317351d4cb6960cc6','shopper',NULL,1,1798696515979369,1798696516054604,1798697116054604,NULL,2,1);
/*!40000 ALTER TABLE `api_keys` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `cabinet_tags`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `cabinet_tags` (
  `cabinet_id` bigint NOT NULL,
  `tag` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `tenant_id` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`,`tag`),
  KEY `tags_by_name` (`tenant_id`,`tag`,`cabinet_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `cabinet_tags` WRITE;
/*!40000 ALTER TABLE `cabinet_tags` DISABLE KEYS */;
/*!40000 ALTER TABLE `cabinet_tags` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `cabinets`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `cabinets` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `code` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) COLLATE utf8mb4_bin NOT NULL,
  `location` varchar(200) COLLATE utf8mb4_bin DEFAULT NULL,
  `search` text COLLATE utf8mb4_bin NOT NULL,
  `version` bigint NOT NULL,
  `revision` bigint NOT NULL,
  `assortment_revision` bigint NOT NULL,
  `latest_movement_at` bigint DEFAULT NULL,
  `items` bigint NOT NULL,
  `capacity` bigint NOT NULL,
  `quantity` bigint NOT NULL,
  `low_items` bigint NOT NULL,
  `empty_items` bigint NOT NULL,
  `deleted` tinyint(1) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `tenant_id` (`tenant_id`,`code`)
) ENGINE=InnoDB AUTO_INCREMENT=6 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `cabinets` WRITE;
/*!40000 ALTER TABLE `cabinets` DISABLE KEYS */;
INSERT INTO `cabinets` VALUES (1,1,'DOOR','DOOR',NULL,'door\ndoor',3,1,1,1798696516060954,1,20,10,0,0,0),(2,1,'FIRST','FIRST',NULL,'first\nfirst',3,1,1,1772355600000000,1,20,20,0,0,0),(3,1,'GONE','GONE',NULL,'gone\ngone',4,1,2,1772355600000000,0,0,0,0,0,1),(4,1,'SHELF','SHELF',NULL,'shelf\nshelf',3,1,1,1772355600000000,1,20,5,0,0,0),(5,1,'TIE','TIE',NULL,'tie\ntie',4,1,1,1772355600000000,1,20,6,0,0,0);
/*!40000 ALTER TABLE `cabinets` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `changes`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `changes` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `seq` bigint DEFAULT NULL,
  `kind` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `tenant_id` bigint NOT NULL,
  `name` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `version` bigint NOT NULL,
  `created_at` bigint NOT NULL,
  PRIMARY KEY (`id`),
  KEY `changes_by_seq` (`seq`)
) ENGINE=InnoDB AUTO_INCREMENT=27 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `changes` WRITE;
/*!40000 ALTER TABLE `changes` DISABLE KEYS */;
INSERT INTO `changes` VALUES (1,1,'key',0,'343be2fcec0ca07357505cb98f472b6a17ad3b8b86ad8e0e271d9c373d892604',1,1798696515979929),(2,1,'product',1,'COLA',1,1798696515990251),(3,1,'product',1,'EGG',1,1798696515990251),(5,1,'stock',1,'DOOR',1,1798696516002302),(6,1,'stock',1,'FIRST',1,1798696516002302),(7,1,'stock',1,'GONE',1,1798696516002302),(8,1,'stock',1,'SHELF',1,1798696516002302),(9,1,'stock',1,'TIE',1,1798696516002302),(12,1,'stock',1,'TIE',2,1798696516009166),(13,1,'stock',1,'TIE',3,1798696516016254),(14,1,'stock',1,'TIE',4,1798696516023210),(15,1,'stock',1,'FIRST',2,1798696516028328),(16,1,'stock',1,'FIRST',3,1798696516032293),(17,1,'stock',1,'SHELF',2,1798696516036077),(18,1,'stock',1,'SHELF',3,1798696516038744),(19,1,'stock',1,'GONE',2,1798696516042292),(20,1,'stock',1,'GONE',3,1798696516045534),(21,1,'stock',1,'GONE',4,1798696516051438),(22,1,'key',0,'c0a140ba20c974637d89ef95a970131ccd80c958fbb0a59317351d4cb6960cc6',1,1798696516055279),(23,1,'stock',1,'DOOR',2,1798696516058609),(24,1,'key',0,'c0a140ba20c974637d89ef95a970131ccd80c958fbb0a59317351d4cb6960cc6',2,1798696516058609),(26,1,'stock',1,'DOOR',3,1798696516062498);
/*!40000 ALTER TABLE `changes` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `counted_lots`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `counted_lots` (
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `movement_id` bigint NOT NULL,
  `dates` mediumtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`cabinet_id`,`product_id`,`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `counted_lots` WRITE;
/*!40000 ALTER TABLE `counted_lots` DISABLE KEYS */;
/*!40000 ALTER TABLE `counted_lots` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `discrepant_cabinets`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `discrepant_cabinets` (
  `cabinet_id` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `discrepant_cabinets` WRITE;
/*!40000 ALTER TABLE `discrepant_cabinets` DISABLE KEYS */;
INSERT INTO `discrepant_cabinets` VALUES (3);
/*!40000 ALTER TABLE `discrepant_cabinets` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `event_heads`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `event_heads` (
  `tenant_id` bigint NOT NULL,
  `last_number` bigint NOT NULL,
  `last_id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `pruned_number` bigint NOT NULL,
  `pruned_id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `last_by_type` text COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`tenant_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `event_heads` WRITE;
/*!40000 ALTER TABLE `event_heads` DISABLE KEYS */;
INSERT INTO `event_heads` VALUES (1,31,'e916caade1a268685653b509279ba201',0,'','{\"assortment.updated\":27,\"cabinet.created\":8,\"cabinet.deleted\":28,\"key.created\":1,\"movement.recorded\":30,\"product.created\":3,\"stock.recovered\":31}');
/*!40000 ALTER TABLE `event_heads` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `event_outbox`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `event_outbox` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `bytes` bigint NOT NULL,
  `events` mediumtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=16 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `event_outbox` WRITE;
/*!40000 ALTER TABLE `event_outbox` DISABLE KEYS */;
/*!40000 ALTER TABLE `event_outbox` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `event_skus`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `event_skus` (
  `tenant_id` bigint NOT NULL,
  `number` bigint NOT NULL,
  `sku` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `type` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`tenant_id`,`number`,`sku`),
  KEY `events_by_sku` (`tenant_id`,`sku`,`type`,`number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `event_skus` WRITE;
/*!40000 ALTER TABLE `event_skus` DISABLE KEYS */;
INSERT INTO `event_skus` VALUES (1,9,'COLA','assortment.updated'),(1,10,'COLA','assortment.updated'),(1,11,'COLA','assortment.updated'),(1,12,'COLA','assortment.updated'),(1,13,'COLA','assortment.updated'),(1,27,'COLA','assortment.updated'),(1,14,'COLA','movement.recorded'),(1,16,'COLA','movement.recorded'),(1,17,'COLA','movement.recorded'),(1,18,'COLA','movement.recorded'),(1,19,'COLA','movement.recorded'),(1,21,'COLA','movement.recorded'),(1,23,'COLA','movement.recorded'),(1,24,'COLA','movement.recorded'),(1,30,'COLA','movement.recorded'),(1,2,'COLA','product.created'),(1,15,'COLA','stock.recovered'),(1,20,'COLA','stock.recovered'),(1,22,'COLA','stock.recovered'),(1,25,'COLA','stock.recovered'),(1,31,'COLA','stock.recovered'),(1,26,'EGG','movement.recorded'),(1,3,'EGG','product.created');
/*!40000 ALTER TABLE `event_skus` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `events`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `events` (
  `tenant_id` bigint NOT NULL,
  `number` bigint NOT NULL,
  `id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `type` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `cabinet` varchar(64) COLLATE utf8mb4_bin DEFAULT NULL,
  `created_at` bigint NOT NULL,
  `bytes` bigint NOT NULL,
  `body` mediumtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`tenant_id`,`number`),
  KEY `events_by_type` (`tenant_id`,`type`,`number`),
  KEY `events_by_cabinet` (`tenant_id`,`cabinet`,`type`,`number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `events` WRITE;
/*!40000 ALTER TABLE `events` DISABLE KEYS */;
INSERT INTO `events` VALUES (1,1,'057125c077b7a19f3298efd239c69c7b','key.created',NULL,1798696515979401,260,'{\"id\":\"057125c077b7a19f3298efd239c69c7b\",\"type\":\"key.created\",\"timestamp\":\"2026-12-31T05:55:15.979401Z\",\"actor\":null,\"text\":\"The admin key “First admin key” was created\",\"data\":{\"cabinet\":null,\"id\":1798696515979369,\"name\":\"First admin key\",\"role\":\"admin\"}}'),(1,2,'d88275492dcf2adfda013f995e7d2ec2','product.created',NULL,1798696515988860,373,'{\"id\":\"d88275492dcf2adfda013f995e7d2ec2\",\"type\":\"product.created\",\"timestamp\":\"2026-12-31T05:55:15.98886Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Product Cola (COLA) was added by First admin key\",\"data\":{\"after\":{\"barcode\":null,\"category\":null,\"image_url\":null,\"name\":\"Cola\",\"price\":200,\"unit_cost\":100},\"before\":null,\"sku\":\"COLA\"}}'),(1,3,'18b927f4a6a82b2a56ed191cd298c7d4','product.created',NULL,1798696515988903,370,'{\"id\":\"18b927f4a6a82b2a56ed191cd298c7d4\",\"type\":\"product.created\",\"timestamp\":\"2026-12-31T05:55:15.988903Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Product Egg (EGG) was added by First admin key\",\"data\":{\"after\":{\"barcode\":null,\"category\":null,\"image_url\":null,\"name\":\"Egg\",\"price\":300,\"unit_cost\":100},\"before\":null,\"sku\":\"EGG\"}}'),(1,4,'f6a31a9966a9e5a2d54dd2b148f976f4','cabinet.created','DOOR',1798696515998990,320,'{\"id\":\"f6a31a9966a9e5a2d54dd2b148f976f4\",\"type\":\"cabinet.created\",\"timestamp\":\"2026-12-31T05:55:15.99899Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet DOOR was added by First admin key\",\"data\":{\"after\":{\"location\":null,\"name\":\"DOOR\",\"tags\":[]},\"before\":null,\"cabinet\":\"DOOR\"}}'),(1,5,'db4aca49218082d16593ac9e3945b41d','cabinet.created','FIRST',1798696515999251,324,'{\"id\":\"db4aca49218082d16593ac9e3945b41d\",\"type\":\"cabinet.created\",\"timestamp\":\"2026-12-31T05:55:15.999251Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet FIRST was added by First admin key\",\"data\":{\"after\":{\"location\":null,\"name\":\"FIRST\",\"tags\":[]},\"before\":null,\"cabinet\":\"FIRST\"}}'),(1,6,'f2c46864da9c549ca4b67214656f4c04','cabinet.created','GONE',1798696515999595,321,'{\"id\":\"f2c46864da9c549ca4b67214656f4c04\",\"type\":\"cabinet.created\",\"timestamp\":\"2026-12-31T05:55:15.999595Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet GONE was added by First admin key\",\"data\":{\"after\":{\"location\":null,\"name\":\"GONE\",\"tags\":[]},\"before\":null,\"cabinet\":\"GONE\"}}'),(1,7,'8f3ba32ee7c2ed5a23e91ec169ab0739','cabinet.created','SHELF',1798696515999891,324,'{\"id\":\"8f3ba32ee7c2ed5a23e91ec169ab0739\",\"type\":\"cabinet.created\",\"timestamp\":\"2026-12-31T05:55:15.999891Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet SHELF was added by First admin key\",\"data\":{\"after\":{\"location\":null,\"name\":\"SHELF\",\"tags\":[]},\"before\":null,\"cabinet\":\"SHELF\"}}'),(1,8,'c7792c3801035c258da94f6773b5e0af','cabinet.created','TIE',1798696516000111,318,'{\"id\":\"c7792c3801035c258da94f6773b5e0af\",\"type\":\"cabinet.created\",\"timestamp\":\"2026-12-31T05:55:16.000111Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet TIE was added by First admin key\",\"data\":{\"after\":{\"location\":null,\"name\":\"TIE\",\"tags\":[]},\"before\":null,\"cabinet\":\"TIE\"}}'),(1,9,'8bebe18f7965bada7734102b81298982','assortment.updated','DOOR',1798696516000291,387,'{\"id\":\"8bebe18f7965bada7734102b81298982\",\"type\":\"assortment.updated\",\"timestamp\":\"2026-12-31T05:55:16.000291Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The assortment of DOOR was changed by First admin key: COLA added\",\"data\":{\"cabinet\":\"DOOR\",\"changes\":[{\"after\":{\"capacity\":20,\"low_at\":null,\"price\":null,\"slots\":[]},\"before\":null,\"sku\":\"COLA\"}]}}'),(1,10,'c40395e42812fa4b458da240a2035e2a','assortment.updated','FIRST',1798696516000330,388,'{\"id\":\"c40395e42812fa4b458da240a2035e2a\",\"type\":\"assortment.updated\",\"timestamp\":\"2026-12-31T05:55:16.00033Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The assortment of FIRST was changed by First admin key: COLA added\",\"data\":{\"cabinet\":\"FIRST\",\"changes\":[{\"after\":{\"capacity\":20,\"low_at\":null,\"price\":null,\"slots\":[]},\"before\":null,\"sku\":\"COLA\"}]}}'),(1,11,'77a16032386115be25620fcdb6a3d6a1','assortment.updated','GONE',1798696516000354,387,'{\"id\":\"77a16032386115be25620fcdb6a3d6a1\",\"type\":\"assortment.updated\",\"timestamp\":\"2026-12-31T05:55:16.000354Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The assortment of GONE was changed by First admin key: COLA added\",\"data\":{\"cabinet\":\"GONE\",\"changes\":[{\"after\":{\"capacity\":20,\"low_at\":null,\"price\":null,\"slots\":[]},\"before\":null,\"sku\":\"COLA\"}]}}'),(1,12,'aa9f9c0371761b0d56fd55d8dc38bcb2','assortment.updated','SHELF',1798696516000377,389,'{\"id\":\"aa9f9c0371761b0d56fd55d8dc38bcb2\",\"type\":\"assortment.updated\",\"timestamp\":\"2026-12-31T05:55:16.000377Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The assortment of SHELF was changed by First admin key: COLA added\",\"data\":{\"cabinet\":\"SHELF\",\"changes\":[{\"after\":{\"capacity\":20,\"low_at\":null,\"price\":null,\"slots\":[]},\"before\":null,\"sku\":\"COLA\"}]}}'),(1,13,'241cb19694886e358472538bfa5a8ea8','assortment.updated','TIE',1798696516000401,385,'{\"id\":\"241cb19694886e358472538bfa5a8ea8\",\"type\":\"assortment.updated\",\"timestamp\":\"2026-12-31T05:55:16.000401Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The assortment of TIE was changed by First admin key: COLA added\",\"data\":{\"cabinet\":\"TIE\",\"changes\":[{\"after\":{\"capacity\":20,\"low_at\":null,\"price\":null,\"slots\":[]},\"before\":null,\"sku\":\"COLA\"}]}}'),(1,14,'b37d27233b325be15d3678ff4620b2b3','movement.recorded','TIE',1798696516008944,683,'{\"id\":\"b37d27233b325be15d3678ff4620b2b3\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-31T05:55:16.008944Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A count was recorded in TIE by First admin key: 10 × Cola\",\"data\":{\"cabinet\":\"TIE\",\"movement\":{\"id\":\"a\",\"kind\":\"count\",\"occurred_at\":\"2026-03-01T08:00:00Z\",\"reported_at\":\"2026-03-01T08:00:00Z\",\"received_at\":\"2026-12-31T05:55:16.006613Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":10,\"price\":null,\"balance\":10,\"applied\":true,\"expected\":null}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":2}}}'),(1,15,'8f243b20897a9d9cc82c1d1dc91158d0','stock.recovered','TIE',1798696516009005,306,'{\"id\":\"8f243b20897a9d9cc82c1d1dc91158d0\",\"type\":\"stock.recovered\",\"timestamp\":\"2026-12-31T05:55:16.009005Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cola is in stock in TIE, with 10 inside\",\"data\":{\"cabinet\":\"TIE\",\"low_at\":4,\"name\":\"Cola\",\"quantity\":10,\"sku\":\"COLA\"}}'),(1,16,'34e4be32697396621205dadbbab4d6b8','movement.recorded','TIE',1798696516015943,681,'{\"id\":\"34e4be32697396621205dadbbab4d6b8\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-31T05:55:16.015943Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A count was recorded in TIE by First admin key: 60 × Cola\",\"data\":{\"cabinet\":\"TIE\",\"movement\":{\"id\":\"b\",\"kind\":\"count\",\"occurred_at\":\"2026-03-01T09:00:00Z\",\"reported_at\":\"2026-03-01T09:00:00Z\",\"received_at\":\"2026-12-31T05:55:16.013794Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":60,\"price\":null,\"balance\":60,\"applied\":true,\"expected\":10}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":3}}}'),(1,17,'ef44e7038afbffb4b33dd57cf9b91938','movement.recorded','TIE',1798696516023048,678,'{\"id\":\"ef44e7038afbffb4b33dd57cf9b91938\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-31T05:55:16.023048Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A count was recorded in TIE by First admin key: 6 × Cola\",\"data\":{\"cabinet\":\"TIE\",\"movement\":{\"id\":\"c\",\"kind\":\"count\",\"occurred_at\":\"2026-03-01T09:00:00Z\",\"reported_at\":\"2026-03-01T09:00:00Z\",\"received_at\":\"2026-12-31T05:55:16.018518Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":6,\"price\":null,\"balance\":6,\"applied\":true,\"expected\":60}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":4}}}'),(1,18,'6181ce886faa72dd7781cf451d1857b7','movement.recorded','FIRST',1798696516028197,666,'{\"id\":\"6181ce886faa72dd7781cf451d1857b7\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-31T05:55:16.028197Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A sale was recorded in FIRST by First admin key: 5 × Cola\",\"data\":{\"cabinet\":\"FIRST\",\"movement\":{\"id\":\"a\",\"kind\":\"sale\",\"occurred_at\":\"2026-03-01T08:00:00Z\",\"reported_at\":\"2026-03-01T08:00:00Z\",\"received_at\":\"2026-12-31T05:55:16.025551Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":5,\"price\":200,\"balance\":-5,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":2}}}'),(1,19,'7ef5ad6f9d4dff5a5287941d9d1bc3cd','movement.recorded','FIRST',1798696516032101,685,'{\"id\":\"7ef5ad6f9d4dff5a5287941d9d1bc3cd\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-31T05:55:16.032101Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A count was recorded in FIRST by First admin key: 20 × Cola\",\"data\":{\"cabinet\":\"FIRST\",\"movement\":{\"id\":\"b\",\"kind\":\"count\",\"occurred_at\":\"2026-03-01T09:00:00Z\",\"reported_at\":\"2026-03-01T09:00:00Z\",\"received_at\":\"2026-12-31T05:55:16.030105Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":20,\"price\":null,\"balance\":20,\"applied\":true,\"expected\":-5}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":3}}}'),(1,20,'ce36299fb6ea2b76bf3c74e20bfe905f','stock.recovered','FIRST',1798696516032133,310,'{\"id\":\"ce36299fb6ea2b76bf3c74e20bfe905f\",\"type\":\"stock.recovered\",\"timestamp\":\"2026-12-31T05:55:16.032133Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cola is in stock in FIRST, with 20 inside\",\"data\":{\"cabinet\":\"FIRST\",\"low_at\":4,\"name\":\"Cola\",\"quantity\":20,\"sku\":\"COLA\"}}'),(1,21,'7a77da093933da106b1aa1336c3e1300','movement.recorded','SHELF',1798696516035859,777,'{\"id\":\"7a77da093933da106b1aa1336c3e1300\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-31T05:55:16.035859Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A restock was recorded in SHELF by First admin key: 5 × Cola, 4 × Cola\",\"data\":{\"cabinet\":\"SHELF\",\"movement\":{\"id\":\"a\",\"kind\":\"restock\",\"occurred_at\":\"2026-03-01T08:00:00Z\",\"reported_at\":\"2026-03-01T08:00:00Z\",\"received_at\":\"2026-12-31T05:55:16.034394Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":5,\"price\":null,\"balance\":9,\"applied\":true},{\"sku\":\"COLA\",\"quantity\":4,\"price\":null,\"balance\":9,\"applied\":true,\"expires_on\":\"2026-02-27\"}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":2}}}'),(1,22,'92ce097760e8b1d9f9ff317841ad7287','stock.recovered','SHELF',1798696516035904,308,'{\"id\":\"92ce097760e8b1d9f9ff317841ad7287\",\"type\":\"stock.recovered\",\"timestamp\":\"2026-12-31T05:55:16.035904Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cola is in stock in SHELF, with 9 inside\",\"data\":{\"cabinet\":\"SHELF\",\"low_at\":4,\"name\":\"Cola\",\"quantity\":9,\"sku\":\"COLA\"}}'),(1,23,'0536983fae7d45ef649c6e08d58d1267','movement.recorded','SHELF',1798696516038610,665,'{\"id\":\"0536983fae7d45ef649c6e08d58d1267\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-31T05:55:16.03861Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Waste was recorded in SHELF by First admin key: 4 × Cola\",\"data\":{\"cabinet\":\"SHELF\",\"movement\":{\"id\":\"b\",\"kind\":\"waste\",\"occurred_at\":\"2026-03-01T09:00:00Z\",\"reported_at\":\"2026-03-01T09:00:00Z\",\"received_at\":\"2026-12-31T05:55:16.037928Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":4,\"price\":null,\"balance\":5,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":3}}}'),(1,24,'8dbb51a24170c4037b33d7b28603f943','movement.recorded','GONE',1798696516041467,682,'{\"id\":\"8dbb51a24170c4037b33d7b28603f943\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-31T05:55:16.041467Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A count was recorded in GONE by First admin key: 7 × Cola\",\"data\":{\"cabinet\":\"GONE\",\"movement\":{\"id\":\"a\",\"kind\":\"count\",\"occurred_at\":\"2026-03-01T08:00:00Z\",\"reported_at\":\"2026-03-01T08:00:00Z\",\"received_at\":\"2026-12-31T05:55:16.040618Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":7,\"price\":null,\"balance\":7,\"applied\":true,\"expected\":null}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":2}}}'),(1,25,'0f06414745b54f46348f4241aecdad6c','stock.recovered','GONE',1798696516041495,306,'{\"id\":\"0f06414745b54f46348f4241aecdad6c\",\"type\":\"stock.recovered\",\"timestamp\":\"2026-12-31T05:55:16.041495Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cola is in stock in GONE, with 7 inside\",\"data\":{\"cabinet\":\"GONE\",\"low_at\":4,\"name\":\"Cola\",\"quantity\":7,\"sku\":\"COLA\"}}'),(1,26,'ceec5a043de77241dc4f159104078ed7','movement.recorded','GONE',1798696516045342,662,'{\"id\":\"ceec5a043de77241dc4f159104078ed7\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-31T05:55:16.045342Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A sale was recorded in GONE by First admin key: 2 × Egg\",\"data\":{\"cabinet\":\"GONE\",\"movement\":{\"id\":\"b\",\"kind\":\"sale\",\"occurred_at\":\"2026-03-01T09:00:00Z\",\"reported_at\":\"2026-03-01T09:00:00Z\",\"received_at\":\"2026-12-31T05:55:16.043764Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"EGG\",\"quantity\":2,\"price\":300,\"balance\":-2,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":3}}}'),(1,27,'913f5140763205ab3e460490f9131ec2','assortment.updated','GONE',1798696516049789,389,'{\"id\":\"913f5140763205ab3e460490f9131ec2\",\"type\":\"assortment.updated\",\"timestamp\":\"2026-12-31T05:55:16.049789Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The assortment of GONE was changed by First admin key: COLA removed\",\"data\":{\"cabinet\":\"GONE\",\"changes\":[{\"after\":null,\"before\":{\"capacity\":20,\"low_at\":null,\"price\":null,\"slots\":[]},\"sku\":\"COLA\"}]}}'),(1,28,'8d60e6deee20c9eaa8519b2f9edef177','cabinet.deleted','GONE',1798696516051267,323,'{\"id\":\"8d60e6deee20c9eaa8519b2f9edef177\",\"type\":\"cabinet.deleted\",\"timestamp\":\"2026-12-31T05:55:16.051267Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet GONE was deleted by First admin key\",\"data\":{\"after\":null,\"before\":{\"location\":null,\"name\":\"GONE\",\"tags\":[]},\"cabinet\":\"GONE\"}}'),(1,29,'e8a3b9ab520357475f16ccfbd28e0eca','movement.recorded','DOOR',1798696516058473,577,'{\"id\":\"e8a3b9ab520357475f16ccfbd28e0eca\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-31T05:55:16.058473Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A sale was recorded in DOOR by First admin key\",\"data\":{\"cabinet\":\"DOOR\",\"movement\":{\"id\":\"a\",\"kind\":\"sale\",\"occurred_at\":\"2026-12-31T05:55:16.054604Z\",\"reported_at\":null,\"received_at\":\"2026-12-31T05:55:16.057442Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[],\"voids\":null,\"voided_by\":null,\"opening\":\"door\",\"version\":2}}}'),(1,30,'d3a4c65b9f3db2a6316965f7d89c8ae0','movement.recorded','DOOR',1798696516062317,709,'{\"id\":\"d3a4c65b9f3db2a6316965f7d89c8ae0\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-31T05:55:16.062317Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A count was recorded in DOOR by First admin key: 10 × Cola\",\"data\":{\"cabinet\":\"DOOR\",\"movement\":{\"id\":\"0e7d66e2-e56d-4c6e-82a9-072ae3bbe82d\",\"kind\":\"count\",\"occurred_at\":\"2026-12-31T05:55:16.060954Z\",\"reported_at\":null,\"received_at\":\"2026-12-31T05:55:16.060954Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":10,\"price\":null,\"balance\":10,\"applied\":true,\"expected\":null}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":3}}}'),(1,31,'e916caade1a268685653b509279ba201','stock.recovered','DOOR',1798696516062345,308,'{\"id\":\"e916caade1a268685653b509279ba201\",\"type\":\"stock.recovered\",\"timestamp\":\"2026-12-31T05:55:16.062345Z\",\"actor\":{\"id\":1798696515979369,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cola is in stock in DOOR, with 10 inside\",\"data\":{\"cabinet\":\"DOOR\",\"low_at\":4,\"name\":\"Cola\",\"quantity\":10,\"sku\":\"COLA\"}}');
/*!40000 ALTER TABLE `events` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `feed_head`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `feed_head` (
  `id` bigint NOT NULL,
  `epoch` bigint NOT NULL,
  `head` bigint NOT NULL,
  `pruned` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `feed_head` WRITE;
/*!40000 ALTER TABLE `feed_head` DISABLE KEYS */;
INSERT INTO `feed_head` VALUES (1,136380533829670,1,0);
/*!40000 ALTER TABLE `feed_head` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `fill_levels`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `fill_levels` (
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `fill_to` bigint DEFAULT NULL,
  PRIMARY KEY (`cabinet_id`,`product_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `fill_levels` WRITE;
/*!40000 ALTER TABLE `fill_levels` DISABLE KEYS */;
/*!40000 ALTER TABLE `fill_levels` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `instances`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `instances` (
  `id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `seen_at_secs` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `instances` WRITE;
/*!40000 ALTER TABLE `instances` DISABLE KEYS */;
INSERT INTO `instances` VALUES ('897746b3222d98cdb190de1b',1798696517);
/*!40000 ALTER TABLE `instances` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `late_sales`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `late_sales` (
  `tenant_id` bigint NOT NULL,
  `starts_at` bigint NOT NULL,
  `id` bigint NOT NULL,
  PRIMARY KEY (`tenant_id`,`starts_at`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `late_sales` WRITE;
/*!40000 ALTER TABLE `late_sales` DISABLE KEYS */;
/*!40000 ALTER TABLE `late_sales` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `line_dates`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `line_dates` (
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `movement_id` bigint NOT NULL,
  `dates` text COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`cabinet_id`,`product_id`,`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `line_dates` WRITE;
/*!40000 ALTER TABLE `line_dates` DISABLE KEYS */;
INSERT INTO `line_dates` VALUES (4,1,6,'{\"2026-02-27\":4}');
/*!40000 ALTER TABLE `line_dates` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `lots`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `lots` (
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `expires_on` varchar(10) COLLATE utf8mb4_bin NOT NULL,
  `quantity` bigint NOT NULL,
  `later` bigint NOT NULL,
  `stocked_at` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`,`product_id`,`expires_on`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `lots` WRITE;
/*!40000 ALTER TABLE `lots` DISABLE KEYS */;
INSERT INTO `lots` VALUES (4,1,'2026-02-27',4,0,1772352000000000);
/*!40000 ALTER TABLE `lots` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `movement_lines`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `movement_lines` (
  `movement_id` bigint NOT NULL,
  `position` bigint NOT NULL,
  `tenant_id` bigint NOT NULL,
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `kind` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `occurred_at` bigint NOT NULL,
  `quantity` bigint NOT NULL,
  `price` bigint DEFAULT NULL,
  `balance` bigint NOT NULL,
  `superseded_at` bigint DEFAULT NULL,
  PRIMARY KEY (`movement_id`,`position`),
  KEY `lines_by_item` (`cabinet_id`,`product_id`,`kind`,`occurred_at`),
  KEY `lines_by_time` (`tenant_id`,`kind`,`occurred_at`,`cabinet_id`,`product_id`,`quantity`,`price`,`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `movement_lines` WRITE;
/*!40000 ALTER TABLE `movement_lines` DISABLE KEYS */;
INSERT INTO `movement_lines` VALUES (1,0,1,5,1,'count',1772352000000000,10,NULL,10,NULL),(2,0,1,5,1,'count',1772355600000000,60,NULL,60,NULL),(3,0,1,5,1,'count',1772355600000000,6,NULL,6,NULL),(4,0,1,2,1,'sale',1772352000000000,5,200,-5,NULL),(5,0,1,2,1,'count',1772355600000000,20,NULL,20,NULL),(6,0,1,4,1,'restock',1772352000000000,9,NULL,9,NULL),(7,0,1,4,1,'waste',1772355600000000,4,NULL,5,NULL),(8,0,1,3,1,'count',1772352000000000,7,NULL,7,NULL),(9,0,1,3,2,'sale',1772355600000000,2,300,-2,NULL),(11,0,1,1,1,'count',1798696516060954,10,NULL,10,NULL);
/*!40000 ALTER TABLE `movement_lines` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `movement_notes`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `movement_notes` (
  `movement_id` bigint NOT NULL,
  `visit` varchar(128) COLLATE utf8mb4_bin DEFAULT NULL,
  `note` text COLLATE utf8mb4_bin,
  PRIMARY KEY (`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `movement_notes` WRITE;
/*!40000 ALTER TABLE `movement_notes` DISABLE KEYS */;
/*!40000 ALTER TABLE `movement_notes` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `movements`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `movements` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `cabinet_id` bigint NOT NULL,
  `client_id` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  `kind` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `fingerprint` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `occurred_at` bigint NOT NULL,
  `reported_at` bigint DEFAULT NULL,
  `received_at` bigint NOT NULL,
  `clock_suspect` tinyint(1) NOT NULL,
  `recorded_by` bigint NOT NULL,
  `voids` varchar(128) COLLATE utf8mb4_bin DEFAULT NULL,
  `opening` varchar(128) COLLATE utf8mb4_bin DEFAULT NULL,
  `version` bigint NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `cabinet_id` (`cabinet_id`,`client_id`),
  KEY `movements_by_time` (`cabinet_id`,`occurred_at`,`id`)
) ENGINE=InnoDB AUTO_INCREMENT=12 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `movements` WRITE;
/*!40000 ALTER TABLE `movements` DISABLE KEYS */;
INSERT INTO `movements` VALUES (1,5,'a','count','d5b7802b7f3bc5dfc1d460cccec5ebef1558c8bbc8008d0607723bc57a3cda6f',1772352000000000,1772352000000000,1798696516006613,0,1798696515979369,NULL,NULL,2),(2,5,'b','count','9e38129a5b95769fa5ee152783769062c7a4fa9f2612971f5aff1b207f93911c',1772355600000000,1772355600000000,1798696516013794,0,1798696515979369,NULL,NULL,3),(3,5,'c','count','90a9495c926cc70ab43cc768a86789488bed098be1dc8fbc71c2bf32f2ba6146',1772355600000000,1772355600000000,1798696516018518,0,1798696515979369,NULL,NULL,4),(4,2,'a','sale','7749141231f6fdae1e55e042f17074d70174d4052c11cadca2d02a5c5597e108',1772352000000000,1772352000000000,1798696516025551,0,1798696515979369,NULL,NULL,2),(5,2,'b','count','a4402cf8e716e8ce91b1cc04d91e77e4b3584bb27201807ff2237909306e3d05',1772355600000000,1772355600000000,1798696516030105,0,1798696515979369,NULL,NULL,3),(6,4,'a','restock','aa157671cc9516f3c81d8a26abc9ee2d7b3eb7601c4378c5769aafca6f381db5',1772352000000000,1772352000000000,1798696516034394,0,1798696515979369,NULL,NULL,2),(7,4,'b','waste','abb5aa785e034b0f2a999a7a3c765fffeb7590a638235a9a349f38d4127b5223',1772355600000000,1772355600000000,1798696516037928,0,1798696515979369,NULL,NULL,3),(8,3,'a','count','6de87d286c684f93fc1608920486dfa3d235148b456fcef85f4d69c9ee03799d',1772352000000000,1772352000000000,1798696516040618,0,1798696515979369,NULL,NULL,2),(9,3,'b','sale','2d562d12f14f0a16e2633548ffb9fbf893c9081de818ab1cc0a544a7423d3db3',1772355600000000,1772355600000000,1798696516043764,0,1798696515979369,NULL,NULL,3),(10,1,'a','sale','5f547eaa8249c5bc63a88b4aa42709f02499d081cbe0709f4256277f2c05329f',1798696516054604,NULL,1798696516057442,0,1798696515979369,NULL,'door',2),(11,1,'0e7d66e2-e56d-4c6e-82a9-072ae3bbe82d','count','e9fc63354d5a80c4f513cfb5115a92e94168b258547f15b87aacaab0699e36fb',1798696516060954,NULL,1798696516060954,0,1798696515979369,NULL,NULL,3);
/*!40000 ALTER TABLE `movements` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `openings`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `openings` (
  `cabinet_id` bigint NOT NULL,
  `client_id` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  `opened_at` bigint NOT NULL,
  `opened_by` bigint NOT NULL,
  `salt` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `token_id` bigint NOT NULL,
  `expires_at` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`,`client_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `openings` WRITE;
/*!40000 ALTER TABLE `openings` DISABLE KEYS */;
INSERT INTO `openings` VALUES (1,'door',1798696516054604,1798696515979369,'2b21d62061314fb4b1b6e3deb346650f',1798696515979370,1798697116054604);
/*!40000 ALTER TABLE `openings` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `pending_rebuild`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `pending_rebuild` (
  `id` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `pending_rebuild` WRITE;
/*!40000 ALTER TABLE `pending_rebuild` DISABLE KEYS */;
/*!40000 ALTER TABLE `pending_rebuild` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `product_details`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `product_details` (
  `product_id` bigint NOT NULL,
  `unit_cost` bigint DEFAULT NULL,
  `shelf_life_days` bigint DEFAULT NULL,
  PRIMARY KEY (`product_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `product_details` WRITE;
/*!40000 ALTER TABLE `product_details` DISABLE KEYS */;
INSERT INTO `product_details` VALUES (1,100,NULL),(2,100,NULL);
/*!40000 ALTER TABLE `product_details` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `products`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `products` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `sku` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) COLLATE utf8mb4_bin NOT NULL,
  `price` bigint NOT NULL,
  `barcode` varchar(64) COLLATE utf8mb4_bin DEFAULT NULL,
  `category` varchar(200) COLLATE utf8mb4_bin DEFAULT NULL,
  `image_url` text COLLATE utf8mb4_bin,
  `search` text COLLATE utf8mb4_bin NOT NULL,
  `version` bigint NOT NULL,
  `deleted` tinyint(1) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `tenant_id` (`tenant_id`,`sku`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `products` WRITE;
/*!40000 ALTER TABLE `products` DISABLE KEYS */;
INSERT INTO `products` VALUES (1,1,'COLA','Cola',200,NULL,NULL,NULL,'cola\ncola',1,0),(2,1,'EGG','Egg',300,NULL,NULL,NULL,'egg\negg',1,0);
/*!40000 ALTER TABLE `products` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `rebuilt_cabinets`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `rebuilt_cabinets` (
  `cabinet_id` bigint NOT NULL,
  `version` bigint NOT NULL,
  `movement_id` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `rebuilt_cabinets` WRITE;
/*!40000 ALTER TABLE `rebuilt_cabinets` DISABLE KEYS */;
/*!40000 ALTER TABLE `rebuilt_cabinets` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sales_heads`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sales_heads` (
  `tenant_id` bigint NOT NULL,
  `summed_to` bigint NOT NULL,
  `revision` bigint NOT NULL,
  PRIMARY KEY (`tenant_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `sales_heads` WRITE;
/*!40000 ALTER TABLE `sales_heads` DISABLE KEYS */;
INSERT INTO `sales_heads` VALUES (1,1798675200000000,1596992449493164883);
/*!40000 ALTER TABLE `sales_heads` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sales_sums`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sales_sums` (
  `tenant_id` bigint NOT NULL,
  `grain` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `starts_at` bigint NOT NULL,
  `subject_id` bigint NOT NULL,
  `units` bigint NOT NULL,
  `revenue` bigint NOT NULL,
  PRIMARY KEY (`tenant_id`,`grain`,`starts_at`,`subject_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `sales_sums` WRITE;
/*!40000 ALTER TABLE `sales_sums` DISABLE KEYS */;
INSERT INTO `sales_sums` VALUES (1,'cabinet',1772323200000000,2,5,1000),(1,'cabinet',1772323200000000,3,2,600),(1,'product',1772323200000000,1,5,1000),(1,'product',1772323200000000,2,2,600),(1,'time',1772352000000000,0,5,1000),(1,'time',1772355600000000,0,2,600);
/*!40000 ALTER TABLE `sales_sums` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `seaql_migrations`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `seaql_migrations` (
  `version` varchar(255) NOT NULL,
  `applied_at` bigint NOT NULL,
  PRIMARY KEY (`version`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `seaql_migrations` WRITE;
/*!40000 ALTER TABLE `seaql_migrations` DISABLE KEYS */;
INSERT INTO `seaql_migrations` VALUES ('m0001_first_schema',1798696515),('m0002_events',1798696515),('m0003_books',1798696515);
/*!40000 ALTER TABLE `seaql_migrations` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `silence_watch`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `silence_watch` (
  `id` bigint NOT NULL,
  `after_cabinet` bigint NOT NULL,
  `looked_at` bigint DEFAULT NULL,
  `resumed_at` bigint DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `silence_watch` WRITE;
/*!40000 ALTER TABLE `silence_watch` DISABLE KEYS */;
INSERT INTO `silence_watch` VALUES (1,0,1798696515962830,NULL);
/*!40000 ALTER TABLE `silence_watch` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `silences`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `silences` (
  `cabinet_id` bigint NOT NULL,
  `last_seen_at` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `silences` WRITE;
/*!40000 ALTER TABLE `silences` DISABLE KEYS */;
/*!40000 ALTER TABLE `silences` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `stock`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `stock` (
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `carried` tinyint(1) NOT NULL,
  `capacity` bigint NOT NULL,
  `low_at` bigint DEFAULT NULL,
  `price` bigint DEFAULT NULL,
  `slots` text COLLATE utf8mb4_bin,
  `balance` bigint NOT NULL,
  `counted_at` bigint DEFAULT NULL,
  PRIMARY KEY (`cabinet_id`,`product_id`),
  KEY `stock_by_product` (`product_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `stock` WRITE;
/*!40000 ALTER TABLE `stock` DISABLE KEYS */;
INSERT INTO `stock` VALUES (1,1,1,20,NULL,NULL,NULL,10,1798696516060954),(2,1,1,20,NULL,NULL,NULL,20,1772355600000000),(3,1,0,0,NULL,NULL,NULL,7,1772352000000000),(3,2,0,0,NULL,NULL,NULL,-2,NULL),(4,1,1,20,NULL,NULL,NULL,5,NULL),(5,1,1,20,NULL,NULL,NULL,6,1772355600000000);
/*!40000 ALTER TABLE `stock` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `tenant_settings`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `tenant_settings` (
  `tenant_id` bigint NOT NULL,
  `timezone` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `silent_after_secs` bigint NOT NULL,
  PRIMARY KEY (`tenant_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `tenant_settings` WRITE;
/*!40000 ALTER TABLE `tenant_settings` DISABLE KEYS */;
/*!40000 ALTER TABLE `tenant_settings` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `tenants`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `tenants` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `name` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `currency` varchar(3) COLLATE utf8mb4_bin NOT NULL,
  `suspended` tinyint(1) NOT NULL,
  `created_at` bigint NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `name` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `tenants` WRITE;
/*!40000 ALTER TABLE `tenants` DISABLE KEYS */;
INSERT INTO `tenants` VALUES (1,'acme','USD',0,1798696515979035);
/*!40000 ALTER TABLE `tenants` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `variances`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `variances` (
  `tenant_id` bigint NOT NULL,
  `occurred_at` bigint NOT NULL,
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `movement_id` bigint NOT NULL,
  `units` bigint NOT NULL,
  `is_opening` tinyint(1) NOT NULL,
  PRIMARY KEY (`tenant_id`,`occurred_at`,`cabinet_id`,`product_id`,`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `variances` WRITE;
/*!40000 ALTER TABLE `variances` DISABLE KEYS */;
INSERT INTO `variances` VALUES (1,1772352000000000,3,1,8,7,1),(1,1772352000000000,5,1,1,10,1),(1,1772355600000000,2,1,5,25,0),(1,1772355600000000,5,1,2,50,0),(1,1772355600000000,5,1,3,-54,0),(1,1798696516060954,1,1,11,10,1);
/*!40000 ALTER TABLE `variances` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `voids`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `voids` (
  `movement_id` bigint NOT NULL,
  `voided_by` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `voids` WRITE;
/*!40000 ALTER TABLE `voids` DISABLE KEYS */;
/*!40000 ALTER TABLE `voids` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `webhooks`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `webhooks` (
  `id` bigint NOT NULL,
  `tenant_id` bigint NOT NULL,
  `url` text COLLATE utf8mb4_bin NOT NULL,
  `types` text COLLATE utf8mb4_bin NOT NULL,
  `secret` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `old_secret` varchar(64) COLLATE utf8mb4_bin DEFAULT NULL,
  `rotated_at` bigint DEFAULT NULL,
  `disabled` tinyint(1) NOT NULL,
  `revision` bigint NOT NULL,
  `holder` varchar(32) COLLATE utf8mb4_bin DEFAULT NULL,
  `progress` mediumtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`id`),
  KEY `webhooks_by_tenant` (`tenant_id`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `webhooks` WRITE;
/*!40000 ALTER TABLE `webhooks` DISABLE KEYS */;
/*!40000 ALTER TABLE `webhooks` ENABLE KEYS */;
UNLOCK TABLES;
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;
/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;
